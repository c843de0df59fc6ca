const MAX_BODY = 65_536;
const START = "<!-- groundcrew:start -->";
const END = "<!-- groundcrew:end -->";
const CUT_NOTE = "\n\n(Cut short to fit GitHub's limit.)";
const FENCE = /^ {0,3}(`{3,}|~{3,})(.*)/gm;

/** Never leaves half a surrogate pair. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, Math.max(0, length)).replace(/[\ud800-\udbff]$/, "");
}

/** A code block left open would swallow whatever follows it. */
function fenceCloser(text: string): string {
  let open = "";
  for (const [, fence = "", rest = ""] of text.matchAll(FENCE)) {
    if (open === "") open = rest.includes("`") ? "" : fence;
    else if (fence.startsWith(open) && rest.trim() === "") open = "";
  }
  return open && `\n${open}`;
}

function fit(text: string, room: number): string {
  const whole = text + fenceCloser(text);
  if (whole.length <= room) return whole;
  const longestFence = [...text.matchAll(FENCE)].reduce((most, [, fence = ""]) => Math.max(most, fence.length), 0);
  const kept = clip(text, room - CUT_NOTE.length - longestFence - 1);
  return kept + fenceCloser(kept) + CUT_NOTE;
}

function split(body: string): [before: string, section: string, after: string] {
  const first = body.indexOf(START);
  const end = first < 0 ? -1 : body.indexOf(END, first);
  if (end < 0) return ["", "", body === "" ? "" : `\n\n${body}`];
  const start = body.lastIndexOf(START, end);
  return [body.slice(0, start), body.slice(start, end + END.length), body.slice(end + END.length)];
}

function unixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** `body` with crew's part made `text`. Only crew's part is ever cut to fit. */
export function withCrewPart(body: string, text: string): string {
  const [before, section, after] = split(body);
  const room = MAX_BODY - before.length - after.length - `${START}\n\n${END}`.length;
  const own = unixLines(text).replaceAll("<!-- groundcrew:", "&lt;!-- groundcrew:").trim();
  const fitted = fit(own, room);
  const wanted = `${START}\n${fitted}\n${END}`;
  // An edit in the browser turns every line ending into CRLF.
  return fitted.length > room || unixLines(section) === wanted ? body : before + wanted + after;
}
