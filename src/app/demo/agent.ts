// The demo's scripted agent. It calls no model: it knows the demo's tickets by heart, and makes real commits.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { DEMO_TICKETS } from "./sample.ts";

const PAUSE_MS = 500;
const SETTINGS = ["user.name=Scripted demo agent", "user.email=demo@example.com", "commit.gpgsign=false"];

const identifier = process.env.CREW_TICKET;
// A ticket that a person files on the demo's board gets a note, since nothing here can do what it asks.
const ticket = DEMO_TICKETS.find((known) => known.identifier === identifier) ?? {
  identifier,
  title: "Leave a note in place of the work",
  solution: { [`${identifier}.md`]: "The scripted demo agent calls no model. Try `crew demo --agent claude`.\n" },
  slip: undefined,
};
console.log(`Scripted demo agent (no model is called), working on ${ticket.identifier}: ${ticket.title}`);

const sentBack = Object.keys(ticket.solution).every((path) => existsSync(path));
const files = sentBack ? ticket.solution : { ...ticket.solution, ...ticket.slip };
for (const [path, content] of Object.entries(files)) {
  await sleep(PAUSE_MS);
  writeFileSync(path, content);
  console.log(`Wrote ${path}`);
}
execFileSync("git", ["add", "--all"]);
const message = sentBack ? "Fix the failing test" : ticket.title;
const options = SETTINGS.flatMap((setting) => ["-c", setting]);
execFileSync("git", [...options, "commit", "--allow-empty", "--message", message], { stdio: "inherit" });
