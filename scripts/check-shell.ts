// Runs shellcheck on every script, then the compiler with each script's declared inputs as its type.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { loadScript, shellFiles } from "./shell-loader.ts";

const project = fileURLToPath(new URL("..", import.meta.url));
const root = resolve(process.argv[2] ?? join(project, "src"));
const files = shellFiles(root);

async function passes(program: string, args: string[]): Promise<boolean> {
  const result = await execa(program, args, { stdio: "inherit", reject: false, preferLocal: true, localDir: project });
  if (result.code === "ENOENT") console.log(`${program} is not installed. Install it, then check again.`);
  return result.exitCode === 0;
}

function lint(): Promise<boolean> {
  // shellcheck looks for a library's own libraries beside the first script, not beside the library.
  const folders = ["SCRIPTDIR", ...new Set(files.map(dirname))].join(":");
  return passes("shellcheck", ["-s", "sh", "-f", "gcc", "--external-sources", `--source-path=${folders}`, ...files]);
}

function usesItsInputs(file: string): boolean {
  const { text, inputs } = loadScript(file);
  const unused = inputs.filter((name) => !new RegExp(`\\$(\\{#?|\\(\\(.*)?\\b${name}\\b`).test(text));
  for (const name of unused) console.log(`${file}: the input ${name} is declared but never read`);
  return unused.length === 0;
}

async function wrappersAgree(): Promise<boolean> {
  const types = mkdtempSync(join(tmpdir(), "crew-shell-types-"));
  for (const file of files) {
    const names = loadScript(file).inputs.map((name) => `"${name}"`);
    const type = `import(${JSON.stringify(join(project, "src/os/shell.ts"))}).ShellScript<${names.join(" | ") || "never"}>`;
    const declaration = join(types, relative(root, file).replace(/\.sh$/, ".d.sh.ts"));
    mkdirSync(dirname(declaration), { recursive: true });
    writeFileSync(declaration, `declare const script: ${type};\nexport default script;\n`);
  }
  const config = {
    extends: join(project, "tsconfig.json"),
    compilerOptions: {
      rootDirs: [root, types],
      allowArbitraryExtensions: true,
      typeRoots: [join(project, "node_modules/@types")],
    },
    include: [root],
  };
  writeFileSync(join(types, "package.json"), '{ "type": "module" }');
  writeFileSync(join(types, "tsconfig.json"), JSON.stringify(config));
  return passes("tsc", ["-p", types]).finally(() => rmSync(types, { recursive: true }));
}

const results = [...files.map(usesItsInputs), ...(await Promise.all([lint(), wrappersAgree()]))];
if (results.includes(false)) process.exitCode = 1;
else console.log(`All ${files.length} shell files are clean, and agree with their wrappers.`);
