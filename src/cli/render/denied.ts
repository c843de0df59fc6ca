import type { RunView } from "../../engine/view.ts";

export function deniedNote({ deniedHosts }: RunView): string {
  return deniedHosts.map(({ host, port, count }) => `${host}${port === 443 ? "" : `:${port}`} (${count})`).join(", ");
}
