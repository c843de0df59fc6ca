// Lets a program that runs under jiti import `.sh` files, which jiti leaves to Node. Import this before any of src.
import { register } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import { moduleOf, shellFiles } from "./shell-loader.ts";

const HOOKS = `let modules;
export const initialize = (data) => { modules = data; };
export const load = (url, context, next) =>
  modules.has(url) ? { format: "module", source: modules.get(url), shortCircuit: true } : next(url, context);`;

const files = shellFiles(fileURLToPath(new URL("../src", import.meta.url)));
register(`data:text/javascript,${encodeURIComponent(HOOKS)}`, {
  data: new Map(files.map((file) => [pathToFileURL(file).href, moduleOf(file)])),
});
