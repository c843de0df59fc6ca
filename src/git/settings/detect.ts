import type { RepositorySettings } from "../../domain/worktree.ts";
import { detectCMake, detectGo, detectRust } from "./compiled.ts";
import { type Files, GATE_NAMES, inTurn, present } from "./files.ts";
import { detectMake, MAKEFILES } from "./make.ts";
import { detectNode, NODE_LOCKFILES, NODE_SETTINGS } from "./node.ts";
import { detectPython, PYTHON_FILES, PYTHON_LOCKFILES, PYTHON_TEST_FILES } from "./python.ts";

const OTHER_LOCKFILES = {
  "Gemfile.lock": "bundle install",
  "composer.lock": "composer install --no-interaction",
  "mix.lock": "mix deps.get",
};
const OTHER_MANIFESTS = { Gemfile: "Gemfile.lock", "composer.json": "composer.lock", "mix.exs": "mix.lock" } as const;
const MANIFESTS = ["package.json", "pnpm-workspace.yaml", "Cargo.toml", "go.work", ...PYTHON_FILES];

export const DETECTED_BY_CONTENT = [...MANIFESTS, ".yarnrc.yml", "CMakeLists.txt", ...MAKEFILES];
const LOCKS_AND_SETTINGS = [
  ...Object.keys({ ...NODE_LOCKFILES, ...NODE_SETTINGS, ...PYTHON_LOCKFILES, ...OTHER_LOCKFILES, ...OTHER_MANIFESTS }),
  ...["Cargo.lock", "go.mod", "go.sum"],
];
export const DETECTED_BY_NAME = [...LOCKS_AND_SETTINGS, ...PYTHON_TEST_FILES];

/** Whether a change to this file, in any folder, can give an install something new to do. */
export function isInstallInput(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return MANIFESTS.includes(name) || LOCKS_AND_SETTINGS.includes(name);
}

/** What a repository's files suggest. Several languages are installed and checked in turn. */
export function detectSettings(files: Files): RepositorySettings {
  const languages = [detectNode, detectPython, detectRust, detectGo].map((detect) => detect(files));
  const make = detectMake(files);
  // Beside another language's build, or a Makefile that compiles, CMake is driven by that or is a second way.
  const isBuilt = make.compiles || languages.some(({ gates }) => gates.build ?? gates.test);
  const ecosystems = isBuilt ? languages : [...languages, detectCMake(files)];
  // A Makefile takes Python's tools from the PATH.
  const activate = languages.some(({ install = "" }) => /^(?:python3|uv) /.test(install))
    ? ". .venv/bin/activate && "
    : "";
  const gates = GATE_NAMES.flatMap((name) => {
    const target = make.gates[name];
    const command = target ? `${activate}${target}` : inTurn(ecosystems.map((each) => each.gates[name]));
    return command === undefined ? [] : [[name, command]];
  });
  const others = [
    ...present(files, OTHER_LOCKFILES),
    ...present(files, OTHER_MANIFESTS).map((lock) => OTHER_LOCKFILES[lock]),
  ];
  return {
    install: inTurn([...ecosystems.map(({ install }) => install), ...new Set(others)]),
    copy: [],
    gates: Object.fromEntries(gates),
  };
}
