import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { type Machine, writeFile } from "./machine.ts";

export type Vendor = "claude" | "codex" | "gemini" | "opencode";
export const LOGIN_FILES = {
  claude: ".claude/.credentials.json",
  codex: ".codex/auth.json",
  gemini: ".gemini/oauth_creds.json",
  opencode: ".local/share/opencode/auth.json",
};

const LIFE_SECONDS = 8 * 3600;
const jwt = (claims: object) => `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.signature`;
const ID_TOKEN = jwt({
  sub: "me",
  email: "me@example.test",
  "https://api.openai.com/auth": { chatgpt_plan_type: "pro", chatgpt_user_id: "me", chatgpt_account_id: "account" },
});

const HOSTS = [
  ...["platform.claude.com", "api.anthropic.com", "auth.openai.com", "chatgpt.com"],
  ...["oauth2.googleapis.com", "www.googleapis.com", "cloudcode-pa.googleapis.com"],
];

/** What Gemini CLI asks of Google with a login. Its model repeats the word after the last "I say". */
function asGoogle(url: string, body: string): string {
  if (url.includes(":loadCodeAssist")) return '{"currentTier":{"id":"standard-tier"},"cloudaicompanionProject":"p"}';
  if (!url.includes(":streamGenerateContent")) return '{"email":"me@example.test","scope":"","expires_in":3600}';
  const text = `Did you say ${/.*I say (\w+)/.exec(body)?.[1] ?? "nothing"}?`;
  const candidates = [{ content: { role: "model", parts: [{ text }] }, finishReason: "STOP" }];
  return `data: ${JSON.stringify({ response: { candidates } })}\n\n`;
}

/** A loopback OAuth server for one login. Only the newest tokens work, and a refresh token works once. */
export async function startTokenEndpoint(machine: Machine, vendor: Vendor) {
  const issued: { access: string; refresh: string }[] = [];
  /** The refresh token of each request. */
  const presented: string[] = [];
  const state = { isDown: false };

  function issue(seconds: number) {
    const serial = issued.length + 1;
    const exp = Math.floor(Date.now() / 1000) + seconds;
    const access = vendor === "codex" ? jwt({ sub: "me", exp, serial }) : `dummy-access-token-${serial}`;
    issued.push({ access, refresh: `dummy-refresh-token-${serial}` });
    return issued[serial - 1];
  }

  const accepts = (authorization = "") => authorization === `Bearer ${issued.at(-1)?.access}`;
  const answer: RequestListener = async (request, response) => {
    const body = await readAll(request).catch(() => "");
    const reply = (status: number, content: object) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(content));
    if (!request.url?.endsWith("/token")) {
      if (vendor !== "gemini") return void response.writeHead(404).end();
      if (accepts(request.headers.authorization)) {
        return void response
          .writeHead(200, { "content-type": "application/json" })
          .end(asGoogle(request.url ?? "", body));
      }
      return reply(401, {
        error: { code: 401, message: "Request had invalid authentication credentials.", status: "UNAUTHENTICATED" },
      });
    }
    presented.push(
      body.startsWith("{") ? JSON.parse(body).refresh_token : new URLSearchParams(body).get("refresh_token"),
    );
    if (state.isDown) return reply(503, {});
    if (presented.at(-1) !== issued.at(-1)?.refresh) return reply(400, { error: "invalid_grant" });
    const { access, refresh } = issue(LIFE_SECONDS);
    const scope = "user:inference user:profile";
    reply(200, { access_token: access, refresh_token: refresh, id_token: ID_TOKEN, expires_in: LIFE_SECONDS, scope });
  };
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  machine.onDispose(() => {
    server.closeAllConnections();
    server.close();
  });
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `${origin}/oauth/token`;

  return {
    url,
    issued,
    presented,
    state,
    accepts,
    /** Writes a new login whose access token lasts that long. `tokenUrl` is for the stand-ins. */
    signIn(seconds: number, home = machine.home) {
      const { access, refresh } = issue(seconds);
      const login = {
        claude: {
          claudeAiOauth: {
            accessToken: access,
            refreshToken: refresh,
            expiresAt: Date.now() + seconds * 1000,
            scopes: ["user:inference", "user:profile"],
            subscriptionType: "max",
          },
        },
        codex: {
          auth_mode: "chatgpt",
          tokens: { id_token: ID_TOKEN, access_token: access, refresh_token: refresh, account_id: "account" },
          last_refresh: new Date().toISOString(),
        },
        gemini: { access_token: access, refresh_token: refresh, expiry_date: Date.now() + seconds * 1000 },
        opencode: {
          openai: { type: "oauth", refresh, access, expires: Date.now() + seconds * 1000 },
          openrouter: { type: "api", key: "dummy-openrouter-key" },
        },
      }[vendor];
      return writeFile(join(home, LOGIN_FILES[vendor]), JSON.stringify({ ...login, tokenUrl: url }, null, 2), 0o600);
    },
    /** Only Codex's endpoint can be changed, so this server also plays the machine's proxy and answers for the others. */
    async actAsProxy() {
      const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(machine.root, name));
      await machine.run([
        ...["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"],
        ...["-keyout", key, "-out", cert, "-subj", "/CN=test"],
        ...["-addext", `subjectAltName=${HOSTS.map((host) => `DNS:${host}`).join()}`],
      ]);
      const tls = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer);
      server.on("connect", (_request, socket) => {
        socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
        tls.emit("connection", socket);
      });
      Object.assign(machine.env, { HTTPS_PROXY: origin, NO_PROXY: "127.0.0.1,127.0.0.2", NODE_EXTRA_CA_CERTS: cert });
    },
  };
}
