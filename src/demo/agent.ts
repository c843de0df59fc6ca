// The demo's scripted agent. It calls no model: it knows the demo's tickets by heart, and makes real commits.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { DEMO_TICKETS } from "./sample.ts";

const PAUSE_MS = 600;

async function work(): Promise<void> {
  const ticket = DEMO_TICKETS.find(({ identifier }) => identifier === process.env.CREW_TICKET);
  if (ticket === undefined) throw new Error("The scripted agent knows only the demo's tickets.");
  console.log(`Scripted demo agent (no model is called), working on ${ticket.identifier}: ${ticket.title}`);
  for (const [path, content] of Object.entries(ticket.solution)) {
    await sleep(PAUSE_MS);
    writeFileSync(path, content);
    console.log(`Wrote ${path}`);
  }
  execFileSync("git", ["add", "--all"]);
  const identity = ["-c", "user.name=Scripted demo agent", "-c", "user.email=demo@example.com"];
  execFileSync("git", [...identity, "commit", "--message", ticket.title], { stdio: "inherit" });
}

await work();
