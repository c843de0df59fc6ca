import { existsSync, rmSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";

const shared: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "esm",
  outdir: "dist",
  logLevel: "warning",
  // Bundled CommonJS dependencies call require() for Node's own modules.
  banner: { js: 'import{createRequire as __require_}from"node:module";const require=__require_(import.meta.url);' },
};

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({ ...shared, entryPoints: { main: "src/main.ts" }, splitting: true, external: ["jiti", "ssh2"] }),
  // One file with no dependencies, so that it stays small and can be copied to a runner.
  existsSync("src/egress/proxy-main.ts") &&
    build({ ...shared, entryPoints: { proxy: "src/egress/proxy-main.ts" }, outExtension: { ".js": ".mjs" } }),
]);
