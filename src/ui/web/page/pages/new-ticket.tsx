import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { MAX_ROUNDS } from "../../../../domain/roles.ts";
import type { TicketChoices } from "../../protocol.ts";
import { focusOn, submitOnControlEnter } from "../keys.ts";
import { Choice, filledIn } from "../parts/fields.tsx";
import { Heading, Loaded, Notice } from "../parts/states.tsx";
import { useAsking } from "../parts/toasts.tsx";
import { runLink } from "../route.ts";
import { useDraft } from "../use-draft.ts";
import { useResource } from "../use-resource.ts";

const ROUNDS = Array.from({ length: MAX_ROUNDS }, (_, index) => String(index + 1));

function TicketForm({ repositories, models, defaultModel }: TicketChoices): JSX.Element {
  const [refusal, setRefusal] = useState<string>();
  const [text, setText] = useDraft("ticket");
  const { busy, ask } = useAsking(setRefusal);
  useEffect(() => focusOn("textarea"), []);
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const { rounds, design, ...fields } = filledIn(event.currentTarget as HTMLFormElement);
    const task = { ...fields, text, rounds: rounds && Number(rounds), design: design && true };
    const outcome = await ask("/api/tickets", task);
    if (outcome === undefined) return;
    setText("");
    location.assign(outcome.run ? runLink(outcome.run) : "#/");
  }
  return (
    <form class="panel form" onSubmit={submit} onKeyDown={submitOnControlEnter}>
      <label class="field">
        <span>What should be done?</span>
        <textarea
          rows={9}
          required
          placeholder={"Add a CSV export to the orders page\n\nThe first line is the title. Markdown works below it."}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </label>
      <div class="pairs">
        <Choice
          label="Repository"
          name="repository"
          options={repositories}
          blank={repositories.length > 1 ? "The one that the task names" : undefined}
        />
        <Choice label="Agent" name="agent" options={[...new Set([defaultModel, ...models, "any"])]} />
        <Choice label="Reviewer" name="reviewer" options={models} blank="As configured" />
        <Choice label="Rounds before you are asked" name="rounds" options={ROUNDS} blank="As configured" />
      </div>
      <label class="row">
        <input type="checkbox" name="design" />
        Have a UI spec written first
      </label>
      {refusal && <Notice tone="bad" text={refusal} />}
      <div class="buttons">
        <span class="muted">It is filed in your tracker, and starts at once.</span>
        <button type="submit" class="primary" disabled={busy}>
          {busy ? "Filing…" : "File and start"}
        </button>
      </div>
    </form>
  );
}

export function NewTicketPage(): JSX.Element {
  return (
    <div class="page slim">
      <Heading title="New ticket" />
      <Loaded resource={useResource<TicketChoices>("/api/choices")}>{(choices) => <TicketForm {...choices} />}</Loaded>
    </div>
  );
}
