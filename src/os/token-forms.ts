import type { Match } from "./secret-search.ts";
import { looksGenerated } from "./secret-values.ts";

/** A prefix that can end an ordinary word needs a word's start. An escape such as \n or %3D counts as one. */
const word = (prefix: string): string => `${prefix}(?<=(?:^|[^A-Za-z\\d]|\\\\[nrt]|%[\\dA-F]{2})${prefix})`;

const FORMS: [what: string, form: string][] = [
  ["a GitHub token", "gh[pousr]_[A-Za-z\\d]{30,}|github_pat_[A-Za-z\\d]{20,}_[A-Za-z\\d]{20,}|github_pat_\\w{70,}"],
  ["a GitLab token", "gl(?:pat|rt|dt|ptt)-[\\w-]{20,}"],
  ["a Linear key", "lin_(?:api|oauth)_[A-Za-z\\d]{16,}"],
  ["an npm token", "npm_[A-Za-z\\d]{36,}"],
  ["a PyPI token", "pypi-AgE[\\w-]{50,}"],
  ["an Anthropic key", `${word("sk-ant-")}[\\w-]{16,}`],
  ["an OpenAI key", `${word("sk-")}(?:(?:proj|svcacct|admin)-[\\w-]{20,}|[A-Za-z\\d]{32,})`],
  ["an OpenRouter key", "sk-or-v1-[\\da-f]{64}"],
  ["a Stripe key", `${word("[sr]k_live_")}[A-Za-z\\d]{16,}|whsec_[A-Za-z\\d]{32,}`],
  ["a Slack token", "xox[abeprs]-\\d+-[\\w-]{10,}|xapp-\\d-[\\w-]{20,}"],
  ["a Slack webhook", "hooks\\.slack\\.com/services/T[A-Z\\d]+/B[A-Z\\d]+/[A-Za-z\\d]{20,}"],
  ["an AWS access key", `${word("A[KS]IA")}[A-Z\\d]{16}(?![A-Za-z\\d])`],
  ["a Google key", `${word("AIza")}[\\w-]{35}(?![\\w-])|GOCSPX-[\\w-]{28}|ya29\\.[\\w-]{50,}`],
  ["a Hugging Face token", `${word("hf_")}[A-Za-z]{34}(?!\\w)`],
  ["a SendGrid key", `${word("SG\\.")}[\\w-]{22}\\.[\\w-]{43}`],
  ["a Shopify token", "shp(?:at|ca|pa|ss)_[\\da-f]{32}"],
  ["a DigitalOcean token", "do[por]_v1_[\\da-f]{64}"],
  ["a Docker token", "dckr_pat_[\\w-]{27,}"],
  ["a Vault token", `${word("hv[sb]\\.")}[\\w-]{90,}`],
  ["an age key", "AGE-SECRET-KEY-1[A-Z\\d]{58}"],
];
const PATTERNS = FORMS.map(([what, form]) => ({ what, pattern: new RegExp(form, "g") }));
const ANY_FORM = new RegExp(FORMS.map(([, form]) => form).join("|"));
/** A name such as sk-ant-your-api-key. */
const ONLY_WORDS = /^[a-z\d]{1,12}([-_][a-z]{1,12}\d{0,2}){3,}$|[-_]your[-_]/i;
const EXAMPLE = /example|placeholder|x{8}|0{12}/i;

const KEY_HEADER = /-----BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d/g;
const MAX_KEY_LENGTH = 12_000;
/** Room for headers such as Proc-Type before a key's first line, and for quotes and indents between its lines. */
const MAX_KEY_GAP = 160;

/** Each line of a key's body. Code that only names the header has none. */
function privateKeyLines(text: string): Match[] {
  return [...text.matchAll(KEY_HEADER)].flatMap(({ 0: header, index }) => {
    const from = index + header.length;
    const [body = ""] = text.slice(from, from + MAX_KEY_LENGTH).split("-----", 1);
    const lines: Match[] = [];
    for (const { 0: line, index: at } of body.matchAll(/(?<!\\)[A-Za-z\d+/]{16,}=*/g)) {
      const gap = text.slice(lines.at(-1)?.end ?? from, from + at);
      if (gap.length > MAX_KEY_GAP || (lines.length > 0 && /(?<!\\)[A-Za-z\d]/.test(gap))) break;
      if (lines.length === 0 && (line.length < 40 || !looksGenerated(line) || /^[\da-f]+$/i.test(line))) continue;
      lines.push({ what: "a private key", start: from + at, end: from + at + line.length });
    }
    return lines;
  });
}

/** Finds what has the form of a well-known token or of a private key. Documentation's examples count only if asked for. */
export function findTokens(text: string, { examples = false } = {}): Match[] {
  const tokens = (ANY_FORM.test(text) ? PATTERNS : []).flatMap(({ what, pattern }) =>
    [...text.matchAll(pattern)]
      .filter(([token]) => !ONLY_WORDS.test(token) && (examples || !EXAMPLE.test(token)))
      .map(({ 0: token, index }) => ({ what, start: index, end: index + token.length })),
  );
  return [...tokens, ...privateKeyLines(text)];
}
