import { quote } from "../../os/shell.ts";
import { type Ecosystem, type Files, textOf } from "./files.ts";

export function detectRust(files: Files): Ecosystem {
  if (!files.has("Cargo.toml")) return { gates: {} };
  // With a package at its top, a workspace's other members are left out unless asked for.
  const all = /^\[workspace\]/m.test(textOf(files, "Cargo.toml")) ? " --workspace" : "";
  return {
    install: files.has("Cargo.lock") ? "cargo fetch --locked" : "cargo fetch",
    // Not `--all-targets`: benchmarks often need a nightly compiler.
    gates: { build: `cargo build${all}`, lint: `cargo clippy${all} --tests`, test: `cargo test${all}` },
  };
}

export function detectGo(files: Files): Ecosystem {
  const modules = [...textOf(files, "go.work").matchAll(/^[ \t]*(?:use +)?(\.[\w./-]*?)\/?[ \t]*(?:\/\/.*)?$/gm)];
  if (!files.has("go.mod") && modules.length === 0) return { gates: {} };
  const all = modules.map(([, folder]) => quote(`${folder}/...`)).join(" ") || "./...";
  return {
    install: "go mod download",
    gates: { build: `go build ${all}`, lint: `go vet ${all}`, test: `go test ${all}` },
  };
}

export function detectCMake(files: Files): Ecosystem {
  if (!files.has("CMakeLists.txt")) return { gates: {} };
  const hasTests = /^[^#\n]*\b(?:enable_testing|add_test|include *\( *CTest)\b/im.test(textOf(files, "CMakeLists.txt"));
  return {
    gates: {
      build: "cmake -S . -B build && cmake --build build",
      test: hasTests ? "cd build && ctest --output-on-failure --no-tests=error" : undefined,
    },
  };
}
