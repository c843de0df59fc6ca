import { render } from "preact";
import { acceptLink } from "./api.ts";
import { App } from "./app.tsx";
import { applyTheme } from "./theme.ts";

applyTheme();
addEventListener("hashchange", acceptLink);
await acceptLink();
render(<App />, document.body);
