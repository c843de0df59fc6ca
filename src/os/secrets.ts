const MASK = "[redacted]";
const SECRET_NAME = /(?:^|_)(?:TOKEN|AUTHTOKEN|SECRET|PASSWORD|PASSWD|API_?KEY|ACCESS_KEY|PRIVATE_KEY|SECRET_KEY)$/i;
// Masking a value such as "1" or "true" would shred the text and hide nothing.
const SHORTEST_NAMED = 5;
const SHORTEST_GUESSED = 8;

const TOKEN_SHAPES = new RegExp(
  `\\b(?:${[
    "lin_(?:api|oauth)_\\w{16,}",
    "gh[pousr]_\\w{20,}",
    "github_pat_\\w{20,}",
    "glpat-[\\w-]{20,}",
    "npm_[A-Za-z0-9]{30,}",
    "sk-(?:(?:ant|proj|svcacct)-[\\w-]{16,}|[A-Za-z0-9]{32,})",
    "xox[abeprs]-[\\w-]{10,}",
    "(?:AKIA|ASIA)[A-Z0-9]{16}",
    "AIza[\\w-]{35}",
  ].join("|")})`,
  "g",
);
const URL_CREDENTIALS = /(?<=:\/\/)(?!git@)[^\s/?#"'\\]+(?=@)/g;
const BEARER = /(?<=\bBearer )[\w.~+/=-]{16,}/g;

/** The values of `extraNames`, and of every variable whose name says that it holds a secret. */
export function secretValues(
  env: Readonly<Record<string, string | undefined>>,
  extraNames: readonly string[],
): string[] {
  const values = Object.entries(env).flatMap(([name, raw]) => {
    const value = raw?.trim() ?? "";
    if (extraNames.includes(name)) return value.length >= SHORTEST_NAMED ? [value] : [];
    return SECRET_NAME.test(name) && value.length >= SHORTEST_GUESSED ? [value] : [];
  });
  return [...new Set(values)];
}

/** Masks the given values (also as JSON and URLs spell them), well-known tokens and credentials in URLs. */
export function redactor(secrets: readonly string[]): (text: string) => string {
  const spellings = secrets
    .filter((secret) => secret !== "")
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)])
    // Longest first, so that a secret that starts with another is masked whole.
    .sort((a, b) => b.length - a.length)
    .map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const known = spellings.length > 0 ? [new RegExp(spellings.join("|"), "g")] : [];
  const patterns = [...known, TOKEN_SHAPES, URL_CREDENTIALS, BEARER];
  return (text) => patterns.reduce((masked, pattern) => masked.replace(pattern, MASK), text);
}
