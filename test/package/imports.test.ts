import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

const FORMS = {
  plain: 'import { a } from "%";\nexport const b: unknown = a;',
  type: 'import type {\n  A,\n} from "%";',
  inline: 'export type B = Array<import("%").A>;',
  dynamic: 'export const b = async <T,>(): Promise<T> => (await import(\n"%")).a satisfies T;',
  again: 'export * from "%";',
  element: 'export const b = () => <p onClick={() => import("%")}>it\'s</p>;',
};

/** Who imports what in which way, and the rule that forbids it. Each file imports once. */
const IMPORTS: [from: string, to: string, form: keyof typeof FORMS, rule?: string][] = [
  ["os/one.ts", "os/two.ts", "type", "no-cycles"],
  ["os/two.ts", "os/one.ts", "dynamic"],
  ["os/lost.ts", "absent-package", "plain", "unresolved"],
  ["extra/a.ts", "os/leaf.ts", "plain", "unknown-layer"],
  ["plan/files.ts", "node:fs", "plain", "pure"],
  ["domain/a.ts", "os/leaf.ts", "type", "layer-domain"],
  ["os/a.ts", "store/leaf.ts", "inline", "layer-os"],
  ["text/a.ts", "os/leaf.ts", "plain", "layer-text"],
  ["plan/a.ts", "os/leaf.ts", "again", "layer-plan"],
  ["git/a.ts", "store/leaf.ts", "plain", "layer-git"],
  ["egress/a.ts", "git/leaf.ts", "plain", "layer-egress"],
  ["store/a.ts", "git/leaf.ts", "plain", "layer-store"],
  ["jobs/a.ts", "engine/leaf.ts", "type", "layer-jobs"],
  ["config/a.ts", "adapters/hosts/leaf.ts", "plain", "layer-config"],
  ["engine/a.ts", "config/leaf.ts", "dynamic", "layer-engine"],
  ["remote/a.ts", "app/leaf.ts", "plain", "layer-remote"],
  ["app/a.ts", "ui/terminal/leaf.ts", "plain", "layer-app"],
  ["app/b.ts", "adapters/hosts/leaf.ts", "dynamic", "layer-app"],
  ["ui/cli/a.ts", "ui/web/leaf.ts", "dynamic", "layer-ui/cli"],
  ["ui/tui/a.ts", "ui/cli/leaf.ts", "type", "layer-ui/tui"],
  ["ui/web/a.tsx", "engine/leaf.ts", "element", "layer-ui/web"],
  ["ui/terminal/a.ts", "ui/tui/leaf.ts", "plain", "layer-ui/terminal"],
  ["main.ts", "adapters/hosts/leaf.ts", "plain", "layer-main.ts"],
  ["index.ts", "engine/leaf.ts", "again", "layer-index.ts"],
  ["wiring.ts", "engine/leaf.ts", "again", "layer-wiring.ts"],
  ["adapters/hosts/a.ts", "git/leaf.sh", "plain", "layer-adapters"],
  ["adapters/hosts/ssh/a.ts", "adapters/hosts/ssh-two/leaf.ts", "plain", "adapters-apart"],
  ["adapters/hosts/b.ts", "adapters/agents/common/leaf.ts", "type", "adapters-apart"],
  ["adapters/hosts/common/a.ts", "adapters/hosts/leaf.ts", "plain", "adapters-apart"],
  ["adapters/forges/registry.ts", "adapters/hosts/leaf.ts", "dynamic", "kinds-apart"],
  ["adapters/hosts/registry.ts", "adapters/hosts/leaf.ts", "dynamic"],
  ["adapters/hosts/ssh/b.ts", "adapters/hosts/common/leaf.ts", "plain"],
  ["adapters/hosts/ssh/c.ts", "adapters/hosts/ssh/leaf.ts", "plain"],
  ["plan/b.ts", "text/leaf.ts", "plain"],
  ["ui/cli/b.ts", "app/leaf.ts", "plain"],
  ["ui/tui/b.ts", "ui/terminal/leaf.ts", "plain"],
];

test("each import rule fails the check, for imports of every form, and allowed imports pass", async () => {
  const { home, run } = useMachine();
  const isFile = (target: string) => target.includes("/");
  for (const [, to] of IMPORTS) if (isFile(to)) writeFile(join(home, "src", to), "");
  for (const [from, to, form] of IMPORTS) {
    const specifier = isFile(to) ? `./${posix.relative(posix.dirname(from), to)}` : to;
    writeFile(join(home, "src", from), FORMS[form].replace("%", specifier));
  }
  const [program, config] = ["node_modules/.bin/depcruise", ".dependency-cruiser.cjs"].map((path) =>
    join(PROJECT_ROOT, path),
  );
  const { stdout, exitCode } = await run([program, "src", "--config", config]);
  expect(stdout.match(/(?<=error )\S+ \S+/g)?.sort(), stdout).toEqual(
    IMPORTS.flatMap(([from, , , rule]) => (rule ? `${rule}: src/${from}` : [])).sort(),
  );
  expect(exitCode).toBeGreaterThan(0);
});

test("no code asks whether a host is remote; it goes through Host", () => {
  const source = join(PROJECT_ROOT, "src");
  const files = readdirSync(source, { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
  expect(files).toContain("main.ts");
  expect(files.filter((file) => /\bisRemote\b/.test(readFileSync(join(source, file), "utf8")))).toEqual([]);
});
