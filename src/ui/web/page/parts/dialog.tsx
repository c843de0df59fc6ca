import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { submitOnControlEnter } from "../keys.ts";

interface Props {
  title: string;
  onClose(): void;
  /** The dialog stays open unless `perform` gives something. */
  confirm?: { name: string; danger?: boolean; busy: boolean; perform(fields: FormData): Promise<unknown> };
  children: ComponentChildren;
}

export function Dialog({ title, onClose, confirm, children }: Props): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = (): void => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await confirm?.perform(new FormData(event.currentTarget as HTMLFormElement))) close();
  }
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form onSubmit={submit} onKeyDown={submitOnControlEnter}>
        <h2>{title}</h2>
        {children}
        <div class="buttons">
          <button type="button" onClick={close}>
            {confirm ? "Cancel" : "Close"}
          </button>
          {confirm && (
            <button type="submit" class={confirm.danger ? "danger" : "primary"} disabled={confirm.busy}>
              {confirm.name}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
