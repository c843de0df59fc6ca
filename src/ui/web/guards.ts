import type { MiddlewareHandler } from "hono";
import type { Access } from "./access.ts";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  "Content-Security-Policy": POLICY.join("; "),
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

/** Refuses a name that was merely pointed at this machine, and any page but the board's own. */
export function ownPagesOnly(port: number): MiddlewareHandler {
  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  return async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const host = context.req.header("Host")?.toLowerCase() ?? "";
    const origin = context.req.header("Origin") ?? `http://${host}`;
    if (!hosts.includes(host)) return context.json({ error: `The board answers only as ${hosts.join(" or ")}.` }, 403);
    if (origin !== `http://${host}`) return context.json({ error: "The board answers only its own pages." }, 403);
    return next();
  };
}

export function tokenOnly(access: Access): MiddlewareHandler {
  return async (context, next) => {
    if (access.admits(context.req.header("Authorization"))) return next();
    const error = "This needs the token in the link that `crew ui` prints, as `Authorization: Bearer <token>`.";
    return context.json({ error }, 401, { "WWW-Authenticate": "Bearer" });
  };
}
