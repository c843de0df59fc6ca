// The origin's own storage, which pages on other ports cannot read. Each tab thus follows the newest link.
const TOKEN_KEY = "token";

/** The server does not accept the token. */
export class Locked extends Error {}

export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = { ...init.headers, Authorization: `Bearer ${localStorage.getItem(TOKEN_KEY)}` };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Error("The board's server does not answer. Is `crew ui` still running?");
  });
  if (response.ok) return response;
  const { error } = await response.json();
  throw response.status === 401 ? new Locked(error) : new Error(error);
}

/** The last request, if it got no answer. It may have been carried out, so asking again uses its key. */
let unanswered: { what: string; key: string } | undefined;

export async function post<Answer>(path: string, body: object): Promise<Answer> {
  const text = JSON.stringify(body);
  const key = unanswered?.what === path + text ? unanswered.key : crypto.randomUUID();
  unanswered = { what: path + text, key };
  const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
  const answer = await (await request(path, { method: "POST", headers, body: text })).json();
  unanswered = undefined;
  return answer;
}

/** Takes the token out of the address, where it could be seen or copied on. */
export async function acceptLink(): Promise<void> {
  const given = new URLSearchParams(location.hash.slice(1));
  const code = given.get("invitation");
  if (code === null && !given.has("token")) return;
  history.replaceState(null, "", "/");
  // A spent invitation leaves the token that is stored, and without one the page says what to do.
  const invited = code && (await post<{ token: string }>("/invitation", { code }).catch(() => undefined));
  const token = invited ? invited.token : given.get("token");
  if (token && /^[\w-]+$/.test(token)) localStorage.setItem(TOKEN_KEY, token);
}

export function runApi(run: string): string {
  return `/api/runs/${encodeURIComponent(run)}`;
}
