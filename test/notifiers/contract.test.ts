import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openNotifier, openWebhook } from "../../src/adapters/notifiers/registry.ts";
import { SERVICES } from "../../src/adapters/notifiers/webhook/services.ts";
import { notifications } from "../../src/domain/config/notifications.ts";
import { explain, isTransient } from "../../src/domain/errors.ts";
import type { Notice } from "../../src/domain/notice.ts";
import { readIfPresent } from "../../src/os/files.ts";
import { type Kind, startFakeWebhook, TOKEN } from "../support/fake-webhook.ts";
import { useMachine } from "../support/use-machine.ts";

const KINDS: Kind[] = ["slack", "discord", "ntfy"];
const url = "https://github.com/acme/my_shop/pull/1";
const notice: Notice = { ticket: "ENG-1", title: "Totals é", state: "needs-input", message: "Which?", url };

async function webhookOf(kind: Kind) {
  const server = await startFakeWebhook(useMachine(), kind);
  const { post } = openWebhook(notifications.parse({ webhook: server.url }).webhook, {});
  return {
    ...server,
    post,
    failure: () =>
      post(notice).then(
        () => expect.unreachable(),
        (error) => error,
      ),
  };
}

function local(config: { desktop: boolean; command?: string }) {
  const machine = useMachine();
  for (const name of ["osascript", "notify-send", "show"])
    machine.program(name, '#!/bin/sh\nprintf "%s\\n" "$@" >>"$HOME/shown"\n');
  return { post: openNotifier(machine.host(), config, "tmux"), last: () => readIfPresent(`${machine.home}/shown`) };
}

describe.each([
  ["desktop", async () => local({ desktop: true })],
  ["command", async () => local({ desktop: false, command: 'show "$CREW_TICKET $CREW_STATE" "$CREW_MESSAGE"' })],
  ...KINDS.map(
    (kind) => [kind, () => webhookOf(kind).then(({ post, shown }) => ({ post, last: () => shown.at(-1) }))] as const,
  ),
])("the notifier %s", (_, open) => {
  test("shows the ticket, its state and the message as text, without what a terminal would act on", async () => {
    const { post, last } = await open();
    const text = `-e "$(false)" *a* [b](c) \`d\` 日本 🙂`;
    await post({ ...notice, message: `${text}\x1b[2J\0` });
    expect(last()).toContain("ENG-1 needs-input");
    expect(last()).toContain(text);
    expect(last()).not.toContain("[2J");
  });

  test("shows the start of a message of any length", async () => {
    const { post, last } = await open();
    await post({ ...notice, title: "*🙂".repeat(5000), message: `Start ${"🙂&*".repeat(100_000)}` });
    expect(last()).toContain("Start 🙂");
  });
});

describe.each(KINDS)("the webhook of %s", (kind) => {
  test("ends with the link, and spaces its requests", async () => {
    const { post, shown, requests } = await webhookOf(kind);
    const before = Date.now();
    await Promise.all([post(notice), post({ ...notice, url: "file:///tickets/a.md" })]);
    expect(shown).toEqual([`ENG-1 needs-input: Totals é\nWhich?\n${url}`, "ENG-1 needs-input: Totals é\nWhich?"]);
    expect(requests[1].at - before).toBeGreaterThan(SERVICES[kind].spacingMs - 10);
  });

  test.each([
    [{ headers: { "retry-after": "30" } }, 30_000],
    [{ headers: { "retry-after": "65" }, body: '{"retry_after":64.5,"global":false}' }, 64_500],
    [{}, 5000],
  ])("after a 429 with %j asks nothing for %i ms", async (answer, ms) => {
    const { answers, failure, requests } = await webhookOf(kind);
    answers.push({ status: 429, ...answer });
    const before = Date.now();
    const error = await failure();
    expect(error.retryAt).toSatisfy((at) => at >= before + ms && at <= Date.now() + ms);
    expect([error.kind, (await failure()).kind, requests.length]).toEqual(["rate-limited", "rate-limited", 1]);
  });

  test.each([
    [{ status: 503 }, true],
    ["closed", true],
    [{ status: 404, body: `no_service ${TOKEN}` }, false],
    [{ status: 302, headers: { location: "/elsewhere" } }, false],
    ["drop", false],
  ] as const)("on %j, asks for another try: %s; and keeps the address to itself", async (answer, again) => {
    const { answers, failure, close } = await webhookOf(kind);
    if (answer === "closed") close();
    else answers.push(answer);
    const error = await failure();
    expect([isTransient(error), explain(error)]).toEqual([again, expect.not.stringContaining(TOKEN)]);
  });
});

test("no text mentions anybody, passes a limit or is cut inside a character", () => {
  const pieces = ["<!channel>", "<@U1>", "@everyone", "@here", "<@&1>", "&", "🙂", "\n", "*", "[a](https://b)", "\\"];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 3000, size: "max" }).map((each) => each.join(""));
  fc.assert(
    fc.property(text, text, (title, message) => {
      const [slack, discord, ntfy] = KINDS.map((kind) => SERVICES[kind].request({ ...notice, title, message }).body);
      const [{ text }, { content, allowed_mentions }] = [JSON.parse(slack), JSON.parse(discord)];
      expect(text).not.toMatch(/[<>]|@(here|everyone)|&(?!amp;|lt;|gt;)/);
      expect([allowed_mentions, content]).toEqual([{ parse: [] }, expect.not.stringContaining("[a]")]);
      expect([text.length <= 4000, content.length <= 2000, Buffer.byteLength(ntfy) < 4096]).not.toContain(false);
      expect(text + content + ntfy).not.toMatch(/\p{Cs}/u);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a login and a query in the address are kept", async () => {
  const server = await startFakeWebhook(useMachine(), "ntfy");
  await openWebhook({ kind: "ntfy", url: `${server.url.replace("//", "//:tk_a@")}?priority=4` }, {}).post(notice);
  const [{ authorization, query }] = server.requests;
  expect([authorization, query.get("priority")]).toEqual([`Basic ${btoa(":tk_a")}`, "4"]);
});

test.each([
  ["https://hooks.slack.com/services/T/B/x", "slack"],
  ["https://discord.com/api/webhooks/1/x?thread_id=2", "discord"],
  ["https://discordapp.com/api/v10/webhooks/1/x", "discord"],
  [" https://ntfy.sh/my-topic\n", "ntfy"],
  [{ url: "https://chat.example.com/hooks/x", kind: "slack" }, "slack"],
  ["https://chat.example.com/hooks/x", undefined],
  ["ntfy.sh/my-topic", undefined],
])("the address %j is of the kind %s", (webhook, kind) => {
  expect(notifications.safeParse({ webhook }).data?.webhook.kind).toBe(kind);
});
