import fc from "fast-check";
import { expect, test } from "vitest";
import { finderOf, fingerprintsOf } from "../../src/os/secret-search.ts";
import { secretsInFile, secretsInVariables } from "../../src/os/secret-values.ts";
import { redactor } from "../../src/os/secrets.ts";
import { findTokens } from "../../src/os/token-forms.ts";

const VALUE = "q7Zk2Lm9Xw4Rt8Vb";
const values = (secrets: { value: string }[]) => [...new Set(secrets.map(({ value }) => value))];

test("ordinary values are no secrets, whatever their names", () => {
  const ordinary = `true false localhost development production 3000 us-east-1 /var/lib/app ~/keys/id ./data.json
    https://api.example.com/v2/items?page=1 postgres://postgres:postgres@localhost:5432/app redis://localhost:6379
    changeme password <token> your-key-here 3600 127.0.0.1 localhost:5432 eu-central-1 api.example.com 1.22.3`;
  for (const value of ordinary.split(/\s+/)) {
    expect(
      secretsInVariables({ SETTING: value, API_KEY: value, NPM_TOKEN: value }, { declared: ["NPM_TOKEN"] }),
    ).toEqual([]);
  }
  const settings = {
    MODEL_CHOICE: "claude-sonnet-4-5-20250929",
    AWS_ACCOUNT_ID: "123456789012",
    SENDER: "no-reply@example.com",
    TZ: "America/Los_Angeles",
    LANG: "en_US.UTF-8",
    APP_TITLE: "My Great Application",
    FLAGS: "new-checkout,dark-mode",
    NODE_OPTIONS: "--max-old-space-size=4096",
    TOKEN_URL: "https://example.com/oauth/token",
    AUTH_STRATEGY: "magic-link",
    CACHE_KEY_PREFIX: "shop-cache",
    PRIMARY_KEY: "customer_id",
    MAX_TOKENS: "100000",
    key: "settings",
    SECRET_MANAGER: "vault",
    IMAGE: "node:20.11.1-alpine3.19",
    STRIPE_PUBLISHABLE_KEY: `pk_${VALUE}`,
  };
  expect(secretsInVariables(settings)).toEqual([]);
});

test.each([
  ["DB_PASSWORD", "hunter2", "hunter2"],
  ["PGPASSWORD", "correct horse", "correct horse"],
  ["SERVICE_KEY", "my-super-secret-token", "my-super-secret-token"],
  ["SERVICE_KEY", "plainwordsonly", "plainwordsonly"],
  ["WHATEVER", VALUE, VALUE],
  ["WHATEVER", "3f2b8c1e-9a4d-4e7b-b5c6-0d1e2f3a4b5c", "3f2b8c1e-9a4d-4e7b-b5c6-0d1e2f3a4b5c"],
  ["AWS_SECRET_ACCESS_KEY", `/${VALUE}/${VALUE}`, `/${VALUE}/${VALUE}`],
  ["DATABASE_URL", "postgres://app:s3cretpw@db/app", "s3cretpw"],
  ["FEED", `https://example.com/feed?api_key=${VALUE}`, VALUE],
  ["CONNECTION", "Server=db;User Id=sa;Password=Tr0ub4dor", "Tr0ub4dor"],
  ["ACCOUNT", JSON.stringify({ type: "service_account", client_secret: "swordfish" }), "swordfish"],
  ["HEADERS", `Bearer ${VALUE}`, VALUE],
])("%s=%s holds a secret", (name, value, secret) => {
  expect(values(secretsInVariables({ [name]: value }))).toEqual([secret]);
});

test.each([
  [".env", `# keys\r\n\r\nPORT=3000\r\nexport API_KEY = ${VALUE} # live\r\n`],
  [".env", `api_key='${VALUE}'`],
  [".env", `API_KEY=${VALUE}`],
  [".env", `API_KEY=${VALUE}\n`],
  [".npmrc", `//registry.npmjs.org/:_authToken=${VALUE}\n`],
  ["config.json", JSON.stringify({ db: { host: "localhost", passwords: [VALUE] } })],
  ["config.jsonc", `{\n  // live\n  "apiKey": "${VALUE}",\n}`],
  ["config.yml", `db:\n  host: localhost\n  password: ${VALUE}\n`],
  ["config.toml", `[db]\npassword = "${VALUE}"\n`],
  ["settings.xml", `<server><id>central</id><password>${VALUE}</password></server>`],
  [".netrc", `machine example.com login me password ${VALUE}\n`],
  ["config/master.key", `${VALUE}\n`],
])("the secret in %s is read from %j", (path, text) => {
  expect(values(secretsInFile(path, text))).toEqual([VALUE]);
});

test("a value is found in its common spellings, wherever it stands", () => {
  const base64 = (text: string) => Buffer.from(text).toString("base64");
  const spell = fc.constantFrom<(text: string) => string>(String, JSON.stringify, encodeURIComponent, base64);
  const secret = fc.string({ unit: "grapheme", minLength: 8, maxLength: 40 });
  fc.assert(
    fc.property(secret, fc.string(), fc.string(), spell, (value, before, after, spelt) => {
      const find = finderOf(fingerprintsOf([{ what: "it", value }]));
      expect(find(spelt(before + value + after))).not.toEqual([]);
      expect(find(spelt("nothing of the kind"))).toEqual([]);
    }),
    { seed: 1 },
  );
});

test("tokens are known by their form, and stand-ins and code are not", () => {
  const tokens = [
    `ghp_${VALUE}${VALUE}abcd`,
    `sk-ant-api03-${VALUE}`,
    `AKIA${VALUE.toUpperCase()}`,
    `sk_live_${VALUE}`,
  ];
  for (const token of tokens) expect(findTokens(JSON.stringify(`a\n${token}`))).toHaveLength(1);
  const harmless = `AKIAIOSFODNN7${"EXAMPLE"} ghp_${"x".repeat(36)} sk-ant-your-api-key-goes-here ghs_installation_token_for_the_tests
    task-${VALUE}${VALUE} pem.replace("-----BEGIN PRIVATE KEY-----", "").replace("-----END PRIVATE KEY-----", "")`;
  expect(findTokens(harmless)).toEqual([]);
});

test("code and prose that only speak of credentials are not masked", () => {
  const text = `https://\${user}:\${readKeys()}@example.test https://$USER:$TOKEN@host https://{user}:{password}@host
    ssh://deploy@host postgres://user:password@localhost Bearer process.env.API_TOKEN Bearer authentication-scheme`;
  expect(redactor([])(text)).toBe(text);
  expect(redactor(["abcdef", "defghi"])(`abcdefghi Bearer ${VALUE}`)).toBe("[redacted] Bearer [redacted]");
});

test("long runs of one character take no time to read", () => {
  for (const unit of ["a", "a=", 'a="', "a.", "<a>", "://", " ", "1", "a1!", "eyJ", "-"]) {
    const text = unit.repeat(120_000 / unit.length);
    const before = process.cpuUsage();
    secretsInFile(".env", `A=1\nB=${text}\n${text}`);
    redactor([])(text);
    expect(process.cpuUsage(before).user, unit).toBeLessThan(1_000_000);
  }
});
