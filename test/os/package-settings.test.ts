import fc from "fast-check";
import { expect, test } from "vitest";
import { packageVariables, settingsFiles } from "../../src/os/package-settings.ts";

const filterOf = (target: string) => settingsFiles({}, "/home").find((file) => file.target === target).filter;

const FILES = [
  [".yarnrc", 'nodedir "/usr"\ndisturl "https://u:SECRET@r.test"\n', 'nodedir "/usr"\ndisturl "https://r.test"\n'],
  [".config/pnpm/rc", "node-linker=hoisted\n//r.test/:_authToken=SECRET\nstore-dir=/x\n", "node-linker=hoisted\n"],
  [
    ".yarnrc",
    '"@a:registry" "https://u:SECRET@r.test"\n--ignore-scripts true\n_auth SECRET\n',
    '"@a:registry" "https://r.test"\n--ignore-scripts true\n',
  ],
  [
    ".yarnrc.yml",
    "enableScripts: false # SECRET\nnpmScopes:\n  a:\n    npmAuthToken: SECRET\n    npmRegistryServer: https://r.test\nnpmAuthToken:\n  SECRET\n",
    "enableScripts: false\nnpmScopes:\n  a:\n    npmRegistryServer: https://r.test\n",
  ],
  [
    ".bunfig.toml",
    '[install]\nexact = true\n[install.scopes]\na = { token = "SECRET", url = "https://r.test" }\n[install.cache]\ndir = "/x"\n',
    '[install]\nexact = true\n[install.scopes]\na = { url = "https://r.test" }\n',
  ],
  [
    ".config/pip/pip.conf",
    "[global]\nproxy = http://SECRET\nextra-index-url =\n  https://u:SECRET@r.test/simple?t=SECRET\n",
    "[global]\nextra-index-url =\n  https://r.test/simple\n",
  ],
  [
    ".config/uv/uv.toml",
    'cache-dir = "/x"\nextra-index-url = [ # SECRET\n"https://SECRET@r.test"]\n[[index]]\nurl = "https://s.test"\n',
    'extra-index-url = [  "https://r.test"]\n[[index]]\nurl = "https://s.test"\n',
  ],
  [".config/go/env", "GOPROXY=https://u:SECRET@r.test,direct\nGOAUTH=SECRET\n", "GOPROXY=https://r.test,direct\n"],
  [
    ".cargo/config.toml",
    '[registries.a]\ntoken = "SECRET"\nindex = "sparse+https://r.test/"\n[env]\nA = """\n[alias]\nb = "SECRET"\n"""\n',
    '[registries.a]\nindex = "sparse+https://r.test/"\n',
  ],
  [".cargo/config.toml", '[source.crates-io]\nreplace-with = "v"\n[source.v]\ndirectory = "/x"\n', ""],
];

test.each(FILES)("%s keeps its settings and loses its logins, whatever its line endings", (target, text, kept) => {
  expect(filterOf(target)(text)).toBe(kept);
  expect(filterOf(target)(text.replaceAll("\n", "\r\n\r\n")).replace(/ +/g, " ")).toBe(kept.replace(/ +/g, " "));
});

test("no login gets through, whatever it is", () => {
  const property = fc.property(
    fc.stringMatching(/^[\w%+.=-]{0,20}$/),
    fc.constantFrom(...FILES),
    (end, [target, text]) => {
      expect(filterOf(target)(text.replaceAll("SECRET", `SECRET${end}`))).not.toContain("SECRET");
    },
  );
  fc.assert(property, { seed: 1 });
});

test("variables carry over without logins or caches", () => {
  const kept = { npm_config_ignore_scripts: "true", NPM_CONFIG_LEGACY_PEER_DEPS: "true", COREPACK_ENABLE_STRICT: "0" };
  const lost = { COREPACK_NPM_TOKEN: "x", COREPACK_HOME: "/x", UV_INDEX_A_PASSWORD: "x", YARN_NPM_AUTH_TOKEN: "x" };
  const found = packageVariables({ ...kept, ...lost, PIP_INDEX_URL: "https://u:p@r.test" });
  expect(found).toEqual({ ...kept, PIP_INDEX_URL: "https://r.test" });
  expect(packageVariables({ npm_config_user_agent: "pnpm/9", npm_config_ignore_scripts: "false" })).toEqual({});
});
