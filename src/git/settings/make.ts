import { type Ecosystem, eachGate, type Files, textOf } from "./files.ts";
import { fitsGate, SCRIPT_NAMES, withCalled } from "./scripts.ts";

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

/** By target, in the file's order. */
function readRules(makefile: string): Map<string, { text: string; calls: string[] }> {
  const rules = new Map<string, { text: string; calls: string[] }>();
  const found = makefile
    .replaceAll("\\\n", " ")
    .matchAll(/^(\w[\w ./-]*)::?(?![:=])(.*)((?:\n(?:\t.*|#.*|(?=\n)))*)/gm);
  for (const [, targets = "", needs = "", recipe = ""] of found) {
    const text = recipe.replace(/^\t?#.*|^\t@?echo [^;&|\n]*$/gm, "").replace(/^\t[@+-]*/gm, "");
    const made = [...text.matchAll(/(?:\bmake|\$[({]MAKE[)}]) (.*)/g)].map(([, words = ""]) => words);
    const calls = [needs.replace(/#.*/, ""), ...made].join(" ").split(/\s+/);
    for (const target of targets.trim().split(/ +/)) {
      const earlier = rules.get(target) ?? { text: "", calls: [] };
      rules.set(target, { text: `${earlier.text}\nmake ${target}\n${text}`, calls: [...earlier.calls, ...calls] });
    }
  }
  return rules;
}

/** A Makefile's target is how the project itself runs that check. `compiles` when it is for C or C++. */
export function detectMake(files: Files): Ecosystem & { compiles: boolean } {
  const makefile = textOf(files, MAKEFILES.find((name) => files.has(name)) ?? "");
  const rules = readRules(makefile);
  const compiles = /\$[({](?:CC|CXX)[)}]|^(?:CC|CXX|CFLAGS|CXXFLAGS) *[:?+]?=|\w\.(?:c|cc|cpp|o)\b/m.test(makefile);
  const gates = eachGate((gate) => {
    const names = [...SCRIPT_NAMES[gate], ...(compiles && gate === "test" ? ["check"] : [])];
    const fits = (name: string): boolean =>
      rules.has(name) &&
      fitsGate(
        gate,
        name,
        withCalled(name, (each) => rules.get(each)),
      );
    // Outside C, `compile` is as often for translations or requirements.
    const target = names.find((name) => name !== "compile" && fits(name));
    if (target !== undefined) return `make ${target}`;
    if (gate !== "build" || !compiles) return undefined;
    if (rules.has("all")) return fits("all") ? "make all" : undefined;
    const [first] = rules.keys();
    return first === undefined || fits(first) ? "make" : undefined;
  });
  return { gates, compiles };
}
