import { type Finder, finderOf, fingerprintsOf, type Match, replaceMatches } from "./secret-search.ts";
import { isStandIn, looksGenerated, secretsInVariables } from "./secret-values.ts";
import { findTokens } from "./token-forms.ts";

const MASK = "[redacted]";
const URL_LOGIN = /(?<=:\/\/)[^\s/?#"'`\\]+(?=@)/g;
const BEARER = /(?<=\bBearer )[\w.~+/=-]{16,}/g;
const JWT = /\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/g;
/** A template's slot, as in `${user}`, `{password}`, `$TOKEN`, `<token>` or `%s`. */
const SLOT = /[{}<>[\]]|\$\(|(^|:)(\$[A-Za-z_]+\d?|%[sv])(:|$)/;

/** The values of `extraNames`, and of every variable whose name says that it holds a secret. */
export function secretValues(env: NodeJS.ProcessEnv, extraNames: readonly string[]): string[] {
  return [...new Set(secretsInVariables(env, { declared: extraNames, namedOnly: true }).map(({ value }) => value))];
}

function isRealLogin(login: string): boolean {
  const [user = "", ...password] = login.split(":");
  if (SLOT.test(login)) return false;
  return looksGenerated(user) || user.length >= 20 || (password.length > 0 && !isStandIn(password.join(":")));
}

/** Credentials that only their place in the text gives away. Code that builds one is left alone. */
function findCredentials(text: string): Match[] {
  const found = [
    ...[...text.matchAll(URL_LOGIN)].filter(([login]) => isRealLogin(login)),
    ...[...text.matchAll(BEARER)].filter(([token]) => /\d/.test(token) || looksGenerated(token)),
    ...text.matchAll(JWT),
  ];
  return found.map(({ 0: value, index }) => ({ what: "a credential", start: index, end: index + value.length }));
}

/** Masks the given values and what `findMore` finds, in their common spellings, and tokens and credentials. */
export function redactor(secrets: readonly string[], findMore: Finder = () => []): (text: string) => string {
  const findGiven = finderOf(fingerprintsOf(secrets.map((value) => ({ what: "a secret", value }))));
  const finders: Finder[] = [findGiven, findMore, (text) => findTokens(text, { examples: true }), findCredentials];
  return (text) =>
    replaceMatches(
      text,
      finders.flatMap((find) => find(text)),
      () => MASK,
    );
}
