import type { Ticket } from "../../../domain/ticket.ts";
import type { Claimant, ClaimResult, RunComment } from "../../../domain/tracker.ts";
import { digest } from "./digest.ts";

/** How one tracker keeps the run comments of one ticket. */
export interface ClaimStore {
  commentId(attempt: number): string;
  /** False when the attempt's id is taken. */
  create(attempt: number, text: string): Promise<boolean>;
  read(attempt: number): Promise<string | undefined>;
  statusNameNow(): Promise<string | undefined>;
}

export interface ClaimMarker {
  owner: string;
  state: string;
  name: string;
  /** The run holds no slot. */
  idle: boolean;
}

const MARKER = /crew claim ([0-9a-f]{12}) (open|settled|over) ([\w@.-]*)( idle)?/g;
/** Older crews write no `idle`, so their heading has to say it. */
const IDLE_HEADING = /^\W*crew: (in-review|paused|failed|awaiting-approval|done)\b/;

function fingerprint(claimant: Claimant): string {
  return digest(claimant.id).slice(0, 12);
}

/** The marker is inline code, the one kind of text that a tracker's Markdown rewriting leaves alone. */
export function withClaimMarker(
  body: string,
  claimant: Claimant,
  { settled, over, idle }: Pick<RunComment, "settled" | "over" | "idle">,
): string {
  const name = claimant.name.replace(/[^\w@.-]/g, "-");
  const state = over ? "over" : settled ? "settled" : "open";
  // `idle` comes last, where older crews have stopped reading.
  return `${body}\n\n\`crew claim ${fingerprint(claimant)} ${state} ${name}${idle && !over ? " idle" : ""}\``;
}

/** For a comment that may quote an agent, and must not pass for a claim or a hold. */
export function withoutMarkers(body: string): string {
  return body.replace(/crew (?=(claim|hold) )/g, "crew\u00a0");
}

export function readClaimMarker(text: string): ClaimMarker | undefined {
  // The last one counts: the body above it may quote an agent.
  const [, owner, state = "", name = "", idle] = [...text.matchAll(MARKER)].at(-1) ?? [];
  if (owner === undefined) return undefined;
  return { owner, state, name, idle: idle !== undefined || state === "over" || IDLE_HEADING.test(text) };
}

export async function takeClaim(
  store: ClaimStore,
  ticket: Ticket,
  claimant: Claimant,
  body: string,
  firstAttempt: number,
): Promise<ClaimResult> {
  for (let attempt = firstAttempt; ; attempt += 1) {
    const won = { won: true, attempt, commentId: store.commentId(attempt) } as const;
    if (await store.create(attempt, withClaimMarker(body, claimant, { settled: false }))) return won;
    // A comment that was deleted, or lost its marker, counts as settled: that is how a person frees a ticket.
    const marker = readClaimMarker((await store.read(attempt)) ?? "");
    const ours = marker?.owner === fingerprint(claimant);
    if (ours && marker?.state === "open") return won;
    // Out of the todo status, as when a person names it, a ticket is its claimant's until that run is over.
    if (marker && !ours && (marker.state === "open" || (marker.state === "settled" && ticket.status !== "todo"))) {
      return { won: false, reason: `Claimed by ${marker.name}. If that crew is gone, delete its comment.` };
    }
    // Read after the comment, because a claim is settled after its ticket moves.
    const statusName = await store.statusNameNow();
    if (statusName !== ticket.statusName) {
      return { won: false, reason: `It has left ${ticket.statusName}${statusName ? ` for ${statusName}` : ""}.` };
    }
  }
}
