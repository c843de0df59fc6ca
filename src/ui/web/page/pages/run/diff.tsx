import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { ShownDiff } from "../../../../../app/diff.ts";
import type { RunDetail } from "../../../protocol.ts";
import { runApi } from "../../api.ts";
import { Growing } from "../../parts/growing.tsx";
import { Empty, Loaded, Notice } from "../../parts/states.tsx";
import { Badge, plural } from "../../parts/text.tsx";
import { useResource } from "../../use-resource.ts";
import { highlightMasked } from "./highlight.ts";
import { type DiffFile, type DiffLine, parseDiff } from "./parse-diff.ts";

const LINE_STEP = 200;
const FILE_STEP = 10;
/** A longer file starts folded, so that it does not bury those after it. */
const MAX_UNFOLDED_LINES = 1000;
const SIGNS = { added: "+", removed: "−", same: "", note: "" };

function Line({ line, path, masked }: { line: DiffLine; path: string; masked: string[] }): JSX.Element {
  return useMemo(
    () => (
      <div class={`line ${line.kind}`}>
        <i>{line.before}</i>
        <i>{line.after}</i>
        <i>{SIGNS[line.kind]}</i>
        <span>
          {highlightMasked(line.text, line.kind === "note" ? "" : path, masked).map(({ kind, text }, index) =>
            kind === undefined ? (
              text
            ) : (
              <span key={index} class={kind}>
                {text}
              </span>
            ),
          )}
        </span>
      </div>
    ),
    [line],
  );
}

function Tally({ files }: { files: DiffFile[] }): JSX.Element {
  const total = (kind: "added" | "removed"): string =>
    files.reduce((sum, file) => sum + file[kind], 0).toLocaleString();
  return (
    <span class="tally">
      <ins class="good">+{total("added")}</ins> <del class="bad">−{total("removed")}</del>
    </span>
  );
}

function File({ file, masked }: { file: DiffFile; masked: string[] }): JSX.Element {
  const [open, setOpen] = useState(file.lines.length <= MAX_UNFOLDED_LINES);
  return (
    <details class="panel fold file" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>{file.path}</b>
        {file.notes.map((note) => (
          <Badge key={note} tone="calm">
            {note}
          </Badge>
        ))}
        <Tally files={[file]} />
      </summary>
      {open && (
        <Growing items={file.lines} step={LINE_STEP}>
          {(line, index) => <Line key={index} line={line} path={file.path} masked={masked} />}
        </Growing>
      )}
    </details>
  );
}

function Files({ from, commit, text, cut, masked }: ShownDiff): JSX.Element {
  const files = useMemo(() => parseDiff(text), [text]);
  return (
    <>
      <p class="muted">
        {plural(files.length, "file")} from <code>{from.slice(0, 7)}</code> to <code>{commit.slice(0, 7)}</code>{" "}
        <Tally files={files} />
      </p>
      {cut && <Notice tone="warn" text="This diff is too large to show whole. Read the rest with git." />}
      {masked.length > 0 && (
        <Notice
          tone="warn"
          text={`Secrets are masked here, and the commits hold the real text: ${masked.join(", ")}`}
        />
      )}
      <Growing items={files} step={FILE_STEP}>
        {(file, index) => <File key={index} file={file} masked={masked} />}
      </Growing>
    </>
  );
}

function Fetched({ run }: { run: string }): JSX.Element {
  return <Loaded resource={useResource<ShownDiff>(`${runApi(run)}/diff`)}>{(change) => <Files {...change} />}</Loaded>;
}

export function Diff({ run }: { run: RunDetail }): JSX.Element {
  if (run.changedFiles.length === 0) {
    return <Empty icon="file" title="No changes yet" text="What the agent commits shows here." />;
  }
  // An older commit's diff must never stand beside the button that approves a newer one.
  return <Fetched key={run.head} run={run.run} />;
}
