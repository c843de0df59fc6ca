import { existsSync } from "node:fs";
import { chromium } from "playwright-core";
import which from "which";

const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

export function launchChromium() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].map((name) => which.sync(name, { nothrow: true }));
  const executablePath = onPath.find(Boolean) ?? (existsSync(MAC_CHROME) ? MAC_CHROME : undefined);
  if (executablePath === undefined) throw new Error("Chromium is not on PATH. `npm test` installs it.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Waits for the link that a started crew prints. */
export async function linkOf(started: { output(): string }) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; ) {
    const [url, origin, token] = /(http:\/\/127\.0\.0\.1:\d+)\/#token=([\w-]+)(?=\n)/.exec(started.output()) ?? [];
    if (url) return { url, origin, token, port: new URL(origin).port };
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  throw new Error(`No link was printed: ${started.output()}`);
}

export async function startUi(rig, port = "0") {
  const started = rig.start("ui", "--port", port, "--no-open");
  const link = await linkOf(started);
  const api = (path: string, init: RequestInit = {}) =>
    fetch(`${link.origin}/api${path}`, {
      ...init,
      headers: { Authorization: `Bearer ${link.token}`, ...init.headers },
    });
  const post = (path: string, body: unknown, headers = {}) =>
    api(path, { method: "POST", headers, body: JSON.stringify(body) });
  return { ...started, ...link, api, post };
}
