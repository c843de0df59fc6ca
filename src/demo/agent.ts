// The demo's scripted agent. It calls no model: it knows the demo's tickets by heart, and makes real commits.
import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { DEMO_TICKETS } from "./sample.ts";

const PAUSE_MS = 500;
const SETTINGS = ["user.name=Scripted demo agent", "user.email=demo@example.com", "commit.gpgsign=false"];

const ticket = DEMO_TICKETS.find(({ identifier }) => identifier === process.env.CREW_TICKET);
if (ticket === undefined) throw new Error("The scripted agent knows only the demo's tickets.");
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
