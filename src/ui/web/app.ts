import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Context, Hono as HonoApp } from "hono";
import * as z from "zod";
import { commandSchema } from "../../app/commands/command.ts";
import { execute } from "../../app/commands/execute.ts";
import { runDiff } from "../../app/diff.ts";
import { crewChecks } from "../../app/doctor/doctor.ts";
import { parseWholeNumber, requireEntry } from "../../app/journal.ts";
import { anyRun, runOutput } from "../../app/runs.ts";
import { badInput, CrewError, explain } from "../../domain/errors.ts";
import { packageRoot } from "../../os/paths.ts";
import { inert } from "../../os/text.ts";
import type { Access } from "./access.ts";
import { ownPagesOnly, tokenOnly } from "./guards.ts";
import { bodyLimit, Hono, streamSSE } from "./hono.ts";
import type { LiveBoard } from "./live.ts";
import type { Outcome } from "./protocol.ts";
import { journalEntries, runDetail, ticketChoices, usageReport } from "./reads.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const PATIENCE_MS = 3000;
const STATUS_OF = { input: 400, unavailable: 503, "rate-limited": 503, failed: 500 } as const;
const FILE_TYPES = {
  "index.html": "text/html",
  "main.js": "text/javascript",
  "page.css": "text/css",
  "icon.svg": "image/svg+xml",
};

function bodyOf(context: Context): Promise<unknown> {
  return context.req.json().catch(() => {
    throw badInput("The request's body is not JSON");
  });
}

function parsed<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  throw badInput(`The request is not as expected: ${z.prettifyError(result.error)}`);
}

/** The command is the request's body, with what its address says. */
async function carryOut({ crew }: LiveBoard, context: Context, given: object): Promise<Outcome> {
  const command = parsed(commandSchema, { ...parsed(z.looseObject({}), await bodyOf(context)), ...given });
  // What is approved from a page must be what that page showed.
  if (command.action === "approve" || command.action === "overrule") parsed(z.object({ commit: z.string() }), command);
  const actor = { via: "board", name: crew.machine } as const;
  const request = { actor, key: context.req.header("Idempotency-Key") || undefined, patienceMs: PATIENCE_MS };
  const { reason, notes = [], failed, run } = await execute(crew, command, request);
  return { message: [reason.message, ...notes].join("\n"), failed, run };
}

function api(live: LiveBoard, access: Access): HonoApp {
  const json = (value: unknown): string =>
    JSON.stringify(value, (_, field) => (typeof field === "string" ? live.crew.redact(inert(field)) : field));
  const answer =
    (work: (context: Context, id: string) => unknown) =>
    async (context: Context): Promise<Response> => {
      const value = await work(context, context.req.param("id") ?? "");
      if (context.req.method === "POST") live.lookNow();
      return context.body(json(value), 200, { "Content-Type": "application/json" });
    };
  const reads: Record<string, Parameters<typeof answer>[0]> = {
    // Before the first view, an empty one would say that there are no runs.
    "/runs": ({ req }) =>
      live.feed
        .after(undefined, req.raw.signal)
        .next()
        .then(() => live.view),
    "/runs/:id": (_, id) => runDetail(live, id),
    "/runs/:id/output": (_, id) => runOutput(live.crew, anyRun(live.crew, id)),
    "/usage": ({ req }) => usageReport(live, req.query("since")),
    "/health": () => crewChecks(live.crew),
    "/journal": ({ req }) => journalEntries(live.crew, req.query()),
    "/journal/:id": (_, id) => requireEntry(live.crew.stateDir, parseWholeNumber("An entry's id", id)),
    "/choices": () => ticketChoices(live.crew),
  };
  const writes: typeof reads = {
    "/runs/:id": (context, ticket) => carryOut(live, context, { ticket }),
    "/tickets": (context) => carryOut(live, context, { action: "new" }),
    "/allow": (context) => carryOut(live, context, { action: "allow" }),
    "/launches": (context) => carryOut(live, context, { action: "hold-launches" }),
    "/invitations": () => ({ code: access.invite() }),
  };

  const routes = new Hono();
  for (const [path, work] of Object.entries(reads)) routes.get(path, answer(work));
  for (const [path, work] of Object.entries(writes)) routes.post(path, answer(work));
  // Whoever approves must see what was committed, so the page marks hidden characters and none is dropped here.
  routes.get("/runs/:id/diff", async (context) =>
    context.json(await runDiff(live.crew, anyRun(live.crew, context.req.param("id")))),
  );
  routes.get("/events", (context) =>
    streamSSE(context, async (stream) => {
      const gone = new AbortController();
      stream.onAbort(() => gone.abort());
      await stream.write(": connected\n\n");
      for await (const { id, event, data } of live.feed.after(context.req.header("Last-Event-ID"), gone.signal)) {
        await stream.writeSSE({ id, event, data: json(data) });
      }
    }),
  );
  return routes;
}

export function boardApp(live: LiveBoard, access: Access, port: number): HonoApp {
  const app = new Hono();
  // The rest of the body is left unread, so the connection cannot be used again.
  const onError = (context: Context): Response =>
    context.json({ error: "The request is over 1 MB." }, 413, { Connection: "close" });
  app.use(ownPagesOnly(port));
  app.use("/api/*", tokenOnly(access));
  app.use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError }));
  app.route("/api", api(live, access));
  app.post("/invitation", async (context) => {
    const token = access.redeem(parsed(z.object({ code: z.string() }), await bodyOf(context)).code);
    return token ? context.json({ token }) : context.json({ error: "That link has been used, or has expired." }, 401);
  });
  for (const [file, type] of Object.entries(FILE_TYPES)) {
    const content = readFileSync(join(packageRoot(), "dist/board", file), "utf8");
    const headers = { "Content-Type": `${type}; charset=utf-8` };
    app.get(file === "index.html" ? "/" : `/${file}`, (context) => context.body(content, 200, headers));
  }
  app.notFound((context) => context.json({ error: "There is nothing at this address." }, 404));
  app.onError((error, context) =>
    context.json(
      { error: live.crew.redact(inert(explain(error))) },
      error instanceof CrewError ? STATUS_OF[error.kind] : 500,
    ),
  );
  return app;
}
