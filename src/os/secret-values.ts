import { unlessThrown } from "./files.ts";

export interface Secret {
  /** Such as "the value of STRIPE_KEY". */
  what: string;
  value: string;
}

type Pair = [name: string, value: string];

// A shorter value turns up in any text by chance.
const MIN_LENGTH = 5;
const MIN_UNNAMED_LENGTH = 12;

const SECRET_NAME =
  /(token|secret|passw(or)?d|passphrase|credential|(api|access|private|license)key)s?(_|$)|(^|_)(keys?|pass|pwd?|pat|auth|authorization|salt|pepper|cookie|dsn|webhook)(_|$)/;
/** The keys of databases and caches, and limits on a model's tokens. */
const MISLEADING_NAME =
  /(^|_)(primary|foreign|sort|partition|hash|range|cache|storage|routing|object)_keys?$|max_\w*tokens$/;
const ORDINARY_NAME =
  /(^|_)(public|publishable)(_|$)|(^|_)(ids?|name|user(name)?|e?mail|host(name)?|domain|port|region|zone|bucket|project|model|version|sha|commit|branch|tag|env|mode|type|method|provider|algorithm|alg|issuer|audience|scopes?|prefix|ttl|expiry|expires(_in|_at)?|timeout|file|path|dir|home|sock|arn|helper|integrity|checksum)$/;
const COMMON_WORDS = `true false yes no on off none null nil undefined default enabled disabled required optional auto
  local localhost dev development test testing staging prod production debug demo sample dummy fake mock todo
  admin root user username guest pass passwd password secret token key api access jwt bearer basic oauth session
  postgres postgresql mysql mariadb mongo mongodb redis rabbitmq minio minioadmin elastic docker app db apikey
  changeme changeit changethis replaceme notset unused example`;
const COMMON = new Set(COMMON_WORDS.split(/\s+/));
const PLACEHOLDER =
  /^(<.*>|\[.*\]|\{.*\}|\$\{.*\}|\$\(.*\)|\$[A-Z_]+|%\w*%?|[*.•…]+)$|^your[-_ ]|[-_ ]here$|x{6}|^x+$|placeholder/i;
/** A port or another short number, a duration, a version, an address, a region, a file. No name makes these secret. */
const NEVER_SECRET = [
  /^(\d{1,7}|\d+(ms|[smhd])|v?\d+(\.\d+){1,3}(:\d+)?)$/,
  /^(localhost|([a-z\d-]+\.)+(com|org|net|io|dev|app|local|internal|test))(:\d+)?$/,
  /^[a-z]{2,12}(-gov)?-(north|south|east|west|central){1,2}-?\d[a-z]?$/,
  /^[\w.-]+(\/[\w.-]+)*\.(pem|key|crt|json|ya?ml|txt)$/,
];
const ORDINARY_FORMS = [
  /^[\d.,:_ TZ+-]+[a-z]{0,2}$/,
  /^[\w.+-]+@[\w-]+(\.[\w-]+)+$/,
  /^([a-z\d-]+\.)+[a-z]{2,}(:\d+)?(\/\S*)?$/,
  /^[\w.-]+(\/[\w.-]+)*\.[a-z]{1,5}$/,
  /^(arn:|pk_(live|test)_|ssh-\w+ |sha\d+[-:]|--?[a-z]+[-= ])/,
];
const PATH = /^(~|\.{1,2})?\/|^[A-Z]:\\/;
const URL_PARTS = /^[a-z][\w+.:-]*:\/\/(?:([^/?#]*)@)?[^/?#]*([^?#]*)/i;
const PEM_HEADER = /-----BEGIN [A-Z\d ]+-----/;
const PRIVATE_PEM = /-----BEGIN [A-Z\d ]*PRIVATE KEY[A-Z ]*-----([\s\S]*?)(?:-----END|$)/g;
const INNER_PAIR = /(?<![\w-])([\w-]+)(?:=|: )(?:Bearer |Basic )?([^\s;,&=]+=*)/g;
const QUOTED_PAIR = /(?<![\w.-])([\w.-]+)["']?\]?[ \t]*(?:=>|[=:])[ \t]*(["'`])((?:\\.|(?!\2).)*)\2/g;
const BARE_PAIR = /^[ \t]*(?:export[ \t]+|-[ \t]+)?(?:\/\/\S+:)?([\w.-]+)[ \t]*(?:=|:[ \t])[ \t]*([^\s"'`].*)$/gm;
const SPACED_PAIR = /\b(password)[ \t]+(\S+)[ \t]*$|<(\w+)>([^<]+)<\/\3>/gm;

/** Whether part of it switches between digits, capitals and small letters as often as a generated value does. */
export function looksGenerated(value: string): boolean {
  return (value.match(/[A-Za-z\d+]{8,}/g) ?? []).some((run) => {
    const parts = run.match(/\d+|[A-Z]?[a-z]+|[A-Z]+/g)?.length ?? 0;
    return parts >= 4 && run.length / parts < 4;
  });
}

/** A word that stands in for a secret, such as `password`, `change-me` or `<token>`. */
export function isStandIn(value: string): boolean {
  return PLACEHOLDER.test(value) || COMMON.has(value.toLowerCase().replace(/[-_ ]/g, "")) || /^(.)\1*$/.test(value);
}

/** What a name says of its value. A `hint` has a secret's word before its last, as AUTH_STRATEGY and API_KEY_PROD do. */
function kindOfName(name: string): "secret" | "hint" | "ordinary" | undefined {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[\W_\d]+/g, "_")
    .replace(/_$/, "")
    .toLowerCase();
  if (ORDINARY_NAME.test(words)) return "ordinary";
  if (MISLEADING_NAME.test(words) || !SECRET_NAME.test(words)) return undefined;
  // In JSON, a field that is only called `key` mostly holds a word.
  if (/^(keys?|auth|cookie)$/.test(words)) return "hint";
  return SECRET_NAME.test(words.slice(words.lastIndexOf("_") + 1)) ? "secret" : "hint";
}

function decoded(text: string): string {
  return unlessThrown(() => decodeURIComponent(text)) ?? text;
}

function secretsInUrl([, login = "", path = ""]: string[], named: boolean): string[] {
  const [user = "", ...rest] = login.split(":");
  const password = rest.join(":");
  const passwords = password === user ? [] : [password, decoded(password)];
  // A webhook's or a DSN's key is a part of its address.
  const keys = [user, ...(named ? path.split("/") : [])].filter((part) => part.length >= 16 && looksGenerated(part));
  return [...passwords.filter((each) => each.length >= MIN_LENGTH && !isStandIn(each)), ...keys];
}

/** In a query, a connection string or a list of headers. */
function secretsInPairs(text: string): string[] {
  return [...text.matchAll(INNER_PAIR)].flatMap(([, name = "", value = ""]) =>
    kindOfName(name) === "secret" ? [value, decoded(value)].flatMap((each) => secretParts(each, "secret")) : [],
  );
}

function jsonPairs(text: string): Pair[] | undefined {
  if (!/^\s*[{[]/.test(text)) return undefined;
  const pairs: Pair[] = [];
  try {
    JSON.parse(text, (name, value: unknown) => {
      if (typeof value === "string") pairs.push([name, value]);
      else if (Array.isArray(value)) for (const each of value) if (typeof each === "string") pairs.push([name, each]);
      return value;
    });
    return pairs;
  } catch {
    return undefined;
  }
}

/** Line by line, so that a key is found however its lines are indented or joined. */
function privateKeyLines(text: string): string[] {
  return [...text.matchAll(PRIVATE_PEM)].flatMap(
    ([, body = ""]) => body.replaceAll("\\n", "\n").match(/[\w+/]{32,}/g) ?? [],
  );
}

function isSecretByItself(value: string): boolean {
  if (value.length < MIN_UNNAMED_LENGTH || /\s/.test(value) || ORDINARY_FORMS.some((form) => form.test(value))) {
    return false;
  }
  return (
    looksGenerated(value) ||
    /secret|passw|[^\W\d_aeiouy]{7}|(?<!\d)(?!20\d{6}\b)\d{6}|[a-z]\d+[a-z]+\d|\d.*[!#$%^&*]|[!#$%^&*].*\d/i.test(value)
  );
}

/** The parts of a value that must not be published: all of it, none of it, or such as a URL's password. */
function secretParts(raw: string, kind: ReturnType<typeof kindOfName>): string[] {
  const value = raw.trim().replace(/^(Bearer|Basic|Token) +/i, "");
  if (PEM_HEADER.test(value)) return privateKeyLines(value);
  const inner = jsonPairs(value);
  if (inner) return inner.flatMap(([name, each]) => secretParts(each, kindOfName(name)));
  if (value.includes("\n")) return value.split("\n").flatMap((line) => secretParts(line, kind));
  const url = URL_PARTS.exec(value);
  if (url) return [...secretsInUrl(url, kind === "secret" || kind === "hint"), ...secretsInPairs(value)];
  if (value.length < MIN_LENGTH || isStandIn(value) || NEVER_SECRET.some((form) => form.test(value))) return [];
  // Base64 can start with a slash too.
  const isPath =
    PATH.test(value) && !(kind === "secret" && /^[A-Za-z\d+/=]{24,}$/.test(value) && looksGenerated(value));
  if (isPath) return [];
  const named = secretsInPairs(value);
  if (kind === "secret") return [value, ...named];
  if (named.length > 0 || kind === "ordinary") return named;
  const isHinted = kind === "hint" && (value.length >= 16 || (value.length >= 8 && /\d/.test(value)));
  return isHinted || isSecretByItself(value) ? [value] : [];
}

/**
 * The secrets among variables. `declared` ones count as secret whatever they are called. With `namedOnly`, a value
 * whose name says nothing is not judged by its looks.
 */
export function secretsInVariables(
  env: NodeJS.ProcessEnv,
  { declared = [], namedOnly = false }: { declared?: readonly string[]; namedOnly?: boolean } = {},
): Secret[] {
  return Object.entries(env).flatMap(([name, raw = ""]) => {
    const kind = declared.includes(name) ? "secret" : (kindOfName(name) ?? (namedOnly ? "ordinary" : undefined));
    return secretParts(raw, kind).map((value) => ({ what: `the value of ${name}`, value }));
  });
}

function settingPairs(text: string): Pair[] {
  const quoted = [...text.matchAll(QUOTED_PAIR)].flatMap(([, name = "", , value = ""]): Pair[] => [
    [name, value],
    [name, value.replace(/\\(["'\\$])/g, "$1")],
  ]);
  const bare = [...text.matchAll(BARE_PAIR)].map(
    ([, name = "", value = ""]): Pair => [name, value.replace(/\s#.*/, "")],
  );
  const spaced = [...text.matchAll(SPACED_PAIR)].map(
    (match): Pair => [match[1] ?? match[3] ?? "", match[2] ?? match[4] ?? ""],
  );
  return [...quoted, ...bare, ...spaced];
}

/** The secrets in a file of settings (dotenv, JSON, YAML, TOML, INI, XML), a PEM file, or a file that is one key. */
export function secretsInFile(path: string, text: string, { namedOnly = false } = {}): Secret[] {
  if (/^[^\s=]+=*$/.test(text.trim()) && !/^[A-Z_]+=$|^[{[<]/.test(text.trim())) {
    const kind = kindOfName(path.replace(/^.*\//, ""));
    return secretParts(text, kind).map((value) => ({ what: `the content of ${path}`, value }));
  }
  const values = (jsonPairs(text) ?? settingPairs(text)).flatMap(([name, value]) =>
    // A name can be a secret itself, as a key of a JSON object.
    secretsInVariables({ [name]: value }, { namedOnly }).map((secret) => ({
      ...secret,
      what: looksGenerated(name) ? `a value in ${path}` : `${secret.what} in ${path}`,
    })),
  );
  return [...privateKeyLines(text).map((value) => ({ what: `the private key in ${path}`, value })), ...values];
}
