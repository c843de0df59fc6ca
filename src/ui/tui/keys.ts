import type { Key } from "node:readline";
import type { RunView } from "../../app/view.ts";
import { inert } from "../../os/text.ts";
import { graphemes } from "../terminal/width.ts";
import { type Order, PAGES, type Prompt, type Scene, selectedRun } from "./scene.ts";

/** What a key asks for beyond a change to the scene. */
export type Request = { kind: "quit" } | { kind: "suspend" } | { kind: "attach"; run: RunView } | Order;

const PAGE_STEP = 10;
const FAR = 1e9;
const STEPS: Record<string, number> = {
  up: -1,
  k: -1,
  down: 1,
  j: 1,
  pageup: -PAGE_STEP,
  pagedown: PAGE_STEP,
  home: -FAR,
  end: FAR,
};

function move(scene: Scene, step: number): void {
  if (scene.page !== "runs") {
    scene.scroll = Math.max(0, scene.scroll + step);
    return;
  }
  const { runs } = scene.view;
  const at = runs.findIndex(({ run }) => run === scene.selected) + step;
  scene.selected = runs[Math.max(0, Math.min(at, runs.length - 1))]?.run;
}

function edited(text: string, { name, ctrl, meta, sequence = "" }: Key): string {
  if (name === "backspace") return text.slice(0, text.length - ([...graphemes(text.slice(-100))].at(-1)?.length ?? 0));
  if (ctrl && name === "u") return "";
  if (ctrl && name === "w") return text.trimEnd().slice(0, text.trimEnd().lastIndexOf(" ") + 1);
  return ctrl || meta || sequence.startsWith("\x1b") ? text : text + inert(sequence);
}

function answer(scene: Scene, prompt: Prompt, key: Key): Request | undefined {
  if (prompt.kind === "approve") {
    scene.prompt = undefined;
    return key.name === "y" ? prompt : undefined;
  }
  const submitted = key.name === "return" || key.name === "enter";
  if (submitted || key.name === "escape" || (key.ctrl && key.name === "c")) scene.prompt = undefined;
  else prompt.text = edited(prompt.text, key);
  return submitted && prompt.text.trim() !== "" ? prompt : undefined;
}

function onRun(scene: Scene, run: RunView, name: string): Request | undefined {
  if (name === "return") return { kind: "attach", run };
  if (name === "p" || name === "r") return { kind: name === "p" ? "pause" : "resume", run };
  if (name === "s") scene.prompt = { kind: "send", run, text: "" };
  if (name !== "a" && name !== "x") return undefined;
  const commit = run.state === "awaiting-approval" ? run.rounds.at(-1)?.commit : undefined;
  if (commit === undefined) scene.outcome = { text: `${run.ticket} is not awaiting approval.`, failed: true };
  else scene.prompt = name === "a" ? { kind: "approve", run, commit } : { kind: "reject", run, text: "" };
  return undefined;
}

function press(scene: Scene, key: Key): Request | undefined {
  const { name = "", ctrl, meta, shift } = key;
  scene.outcome = undefined;
  if (ctrl && name === "z") return { kind: "suspend" };
  if (scene.prompt) return answer(scene, scene.prompt, key);
  if (ctrl ? name === "c" : name === "q") return { kind: "quit" };
  if (name === "tab" || name === "escape") {
    const next = PAGES.at((PAGES.indexOf(scene.page) + (shift ? -1 : 1)) % PAGES.length);
    scene.page = (name === "tab" && next) || "runs";
    scene.scroll = 0;
  }
  if (ctrl || meta) return undefined;
  const step = STEPS[name];
  if (step !== undefined) move(scene, step);
  const run = selectedRun(scene);
  return run && ["runs", "run"].includes(scene.page) ? onRun(scene, run, name) : undefined;
}

/** Gives a function that applies a key to a scene. What is pasted is only ever text: it presses no key. */
export function keyReader(): (scene: Scene, key: Key) => Request | undefined {
  let pasted: string | undefined;
  return (scene, key) => {
    if (key.name === "paste-start") pasted = "";
    else if (pasted === undefined) return press(scene, key);
    else if (key.name !== "paste-end") pasted += key.sequence ?? "";
    else {
      if (scene.prompt && scene.prompt.kind !== "approve") scene.prompt.text += inert(pasted.replace(/\r\n?/g, "\n"));
      pasted = undefined;
    }
    return undefined;
  };
}
