// The import rules, which `npm run check:imports` checks. Imports of types and `import()` count like any other.
// dependency-cruiser parses with TypeScript 6, as 7 has no API for it; package.json installs both, and `tsc` is 7.

const BASE = ["domain", "os"];
const ENGINE = [...BASE, "plan", "text", "git", "egress", "store", "jobs"];
const INTERFACE = [...BASE, "text", "app", "ui/terminal"];

/** What each part of src may import besides itself. */
const MAY_IMPORT = {
  domain: [],
  os: ["domain"],
  text: ["domain", "plan"],
  plan: ["domain", "text"],
  adapters: BASE,
  git: BASE,
  egress: BASE,
  store: BASE,
  jobs: [...BASE, "git", "egress", "store", "text"],
  "wiring.ts": [...BASE, "adapters"],
  config: [...BASE, "wiring.ts"],
  engine: ENGINE,
  remote: [...ENGINE, "engine", "config", "wiring.ts"],
  app: [...ENGINE, "engine", "config", "wiring.ts", "remote"],
  "ui/terminal": INTERFACE,
  "ui/cli": INTERFACE,
  "ui/tui": INTERFACE,
  "ui/web": INTERFACE,
  "main.ts": [...INTERFACE, "ui"],
  "index.ts": ["domain", "config"],
};

const within = (parts) => parts.map((part) => `^src/${part}(/|$)`);
const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid(
      "no-cycles",
      "Move what both files need into a third.",
      {},
      // A `/// <reference>` only shows the compiler a declaration file, and imports nothing.
      { circular: true, viaOnly: { dependencyTypesNot: ["triple-slash-file-reference"] } },
    ),
    forbid("unresolved", "An import that is not found cannot be checked.", {}, { couldNotResolve: true }),
    ...Object.entries(MAY_IMPORT).map(([part, others]) =>
      forbid(
        `layer-${part}`,
        `src/${part} may import only ${["itself", ...others].join(", ")}.`,
        { path: within([part]) },
        { dependencyTypes: ["local"], pathNot: [...within([part, ...others]), "^package[.]json$"] },
      ),
    ),
    forbid("unknown-layer", "Add this part of src to MAY_IMPORT.", { pathNot: within(Object.keys(MAY_IMPORT)) }, {}),
    forbid(
      "pure",
      "The domain, the plan and the texts do no input or output.",
      { path: within(["domain", "plan", "text"]) },
      { pathNot: ["^src/", "node_modules/zod/"] },
    ),
    forbid(
      "adapters-apart",
      "An adapter may import only its own files and its kind's common/.",
      { path: "^src/adapters/([^/]+)/([^/.]+)", pathNot: "^src/adapters/[^/]+/registry[.]ts$" },
      { path: "^src/adapters/", pathNot: "^src/adapters/$1/(common/|$2[/.])" },
    ),
    forbid(
      "kinds-apart",
      "A registry may import only adapters of its own kind.",
      { path: "^src/adapters/([^/]+)/registry[.]ts$" },
      { path: "^src/adapters/", pathNot: "^src/adapters/$1/" },
    ),
  ],
  options: {
    parser: "tsc",
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  },
};
