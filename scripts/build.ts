import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { type BuildOptions, build as esbuild, type Plugin } from "esbuild";
import { writeConfigTypes } from "./config-types.ts";
import { licenceNotices } from "./licences.ts";
import { shellForEsbuild } from "./shell-loader.ts";

/** Each is one file with no dependencies, so that it stays small and can be copied into a sandbox or to a runner. */
const STANDALONE = {
  "dist/proxy.mjs": "src/egress/proxy-main.ts",
  "dist/demo-agent.mjs": "src/app/demo/agent.ts",
  "dist/selftest-probe.mjs": "src/app/machine-test/probe.ts",
};

const shared: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  logLevel: "warning",
  plugins: [shellForEsbuild],
};

/** Every source file that has left code in a bundle. */
const bundled = new Set<string>();

async function build(options: BuildOptions): Promise<void> {
  const { metafile } = await esbuild({ ...options, metafile: true });
  for (const { inputs } of Object.values(metafile.outputs)) {
    for (const [file, { bytesInOutput }] of Object.entries(inputs)) if (bytesInOutput > 0) bundled.add(file);
  }
}

/** Only the board needs hono, and every start reads the main bundle. The path holds from bin/ and from dist/. */
const honoApart: Plugin = {
  name: "hono-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\/hono\.ts$/ }, () => ({ path: "../dist/board/hono.cjs", external: true })),
};

function buildBoard(): Promise<unknown> {
  return Promise.all([
    build({ ...shared, entryPoints: ["src/ui/web/hono.ts"], outfile: "dist/board/hono.cjs", format: "cjs" }),
    build({
      entryPoints: ["main.tsx", "styles/page.css", "index.html", "icon.svg"].map((file) => `src/ui/web/page/${file}`),
      outdir: "dist/board",
      entryNames: "[name]",
      loader: { ".html": "copy", ".svg": "copy" },
      bundle: true,
      minify: true,
      format: "esm",
      target: ["chrome123", "firefox121", "safari17.5"],
      logLevel: "warning",
    }),
  ]);
}

/** esbuild leaves other characters only in regular expressions, where an escape means the same. */
function escapeToAscii(file: string): void {
  const asEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(file, readFileSync(file, "utf8").replace(/[\u0080-\uffff]/g, asEscape));
}

function buildMain(): Promise<unknown> {
  return build({
    ...shared,
    entryPoints: ["src/main.ts"],
    outfile: "dist/main.cjs",
    // One function for bin/launch.js to call. A module behind `await import()` is still set up only when asked for.
    format: "cjs",
    banner: {
      js: '(function(require,__filename){"use strict";const __bundleUrl=require("node:url").pathToFileURL(__filename).href;',
    },
    footer: { js: "})" },
    define: { "import.meta.url": "__bundleUrl" },
    // A script run from a code cache cannot use import(), and an escape would change a raw template's text.
    supported: { "dynamic-import": false, "template-literal": false },
    // The first two load files of their own; the third is larger than all the rest, and every start reads the bundle.
    external: ["jiti", "ssh2", "@linear/sdk"],
    plugins: [honoApart, shellForEsbuild],
    // Names and short lines are kept, for readable stack traces.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: "external",
  });
}

function buildStandalone(outfile: string, entry: string): Promise<unknown> {
  return build({
    ...shared,
    entryPoints: [entry],
    outfile,
    format: "esm",
    // Bundled CommonJS dependencies call require() for Node's own modules.
    banner: { js: 'import{createRequire as __require_}from"node:module";const require=__require_(import.meta.url);' },
  });
}

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  buildMain().then(() => escapeToAscii("dist/main.cjs")),
  buildBoard(),
  ...Object.entries(STANDALONE).map(([outfile, entry]) => buildStandalone(outfile, entry)),
]);
await writeConfigTypes("dist/types/index.d.ts");
await build({ ...shared, entryPoints: ["src/index.ts"], outfile: "dist/index.js", format: "esm" });
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", licenceNotices([...bundled]));
