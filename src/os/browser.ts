import { spawn } from "node:child_process";
import { once } from "node:events";

/** Opens a running board in the user's browser. False when that could not be tried. */
export async function openInBrowser(boardUrl: string): Promise<boolean> {
  const { origin, hash } = new URL(boardUrl);
  const headers = { Authorization: `Bearer ${new URLSearchParams(hash.slice(1)).get("token")}` };
  try {
    const signal = AbortSignal.timeout(10_000);
    const response = await fetch(`${origin}/api/invitations`, { method: "POST", headers, signal });
    const { code } = (await response.json()) as { code: string };
    const opener = process.platform === "darwin" ? "open" : "xdg-open";
    // Detached, so that the Ctrl-C that stops the board leaves the browser open.
    const child = spawn(opener, [`${origin}/#invitation=${code}`], { stdio: "ignore", detached: true });
    child.unref();
    await once(child, "spawn");
    return true;
  } catch {
    return false;
  }
}
