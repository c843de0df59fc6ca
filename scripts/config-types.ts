// Writes the package's `Config` type from the config's schema, so that it needs neither zod nor crew's source.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { build, type Plugin } from "esbuild";
import type * as z from "zod";
import type { configSchema } from "../src/config/schema.ts";
import type { TRACKERS } from "../src/wiring.ts";
import { shellForEsbuild } from "./shell-loader.ts";

type Schema = z.core.$ZodType & { description?: string };
type Loaded = { configSchema: typeof configSchema; TRACKERS: typeof TRACKERS };

const HEADING =
  "What a user writes in `config.ts`. In paths, `~` is the home folder, and relative ones start at the config's folder.";
const SCHEMA_FILES = /[\\/]src[\\/](domain[\\/]config[\\/].*|adapters[\\/].*[\\/](options|kind))\.ts$/;
const DOCUMENTED_KEY = /\/\*\* (.*) \*\/\s+(\w+)([:,])/g;

/** Doc comments cost a start of crew nothing, but are not there to be read. In this build, each joins its key's name. */
const docsInKeys: Plugin = {
  name: "docs-in-keys",
  setup: (bundler) =>
    bundler.onLoad({ filter: SCHEMA_FILES }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replace(
        DOCUMENTED_KEY,
        (_, doc, key, next) => `${JSON.stringify(`${key}\n${doc}`)}:${next === "," ? `${key},` : ""}`,
      ),
    })),
};

async function load(): Promise<Loaded> {
  const contents = 'export { configSchema } from "./config/schema.ts"; export { TRACKERS } from "./wiring.ts";';
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "src" },
    bundle: true,
    write: false,
    platform: "node",
    format: "cjs",
    external: ["ssh2", "@linear/sdk"],
    define: { "import.meta.url": JSON.stringify(import.meta.url) },
    plugins: [docsInKeys, shellForEsbuild],
  });
  const module = { exports: {} };
  new Function("module", "require", outputFiles[0]?.text ?? "")(module, createRequire(import.meta.url));
  return module.exports as Loaded;
}

/** Nothing for a default that says nothing, is long, or is described by the comment itself. */
function defaultOf(schema: Schema, doc = ""): string | undefined {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const value = def.type === "default" ? JSON.stringify(def.defaultValue) : "";
  return value.length > 60 || ["", "[]", "{}"].includes(value) || /Default/.test(doc)
    ? undefined
    : `Default \`${value}\`.`;
}

function member(written: string, schema: Schema, indent: string): string {
  const [key, doc = schema.description] = written.split("\n");
  const comment = [doc, defaultOf(schema, doc)].filter(Boolean).join(" ");
  const line = `${indent}${key}${schema._zod.optin ? "?" : ""}: ${typeOf(schema, indent)};\n`;
  return comment ? `${indent}/** ${comment} */\n${line}` : line;
}

/** The type of what may be written. */
function typeOf(schema: Schema, indent: string): string {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const inner = (each: Schema): string => typeOf(each, indent);
  switch (def.type) {
    case "string":
    case "number":
    case "boolean":
      return def.type;
    case "enum":
    case "literal":
      return [...(schema._zod.values ?? [])].map((value) => JSON.stringify(value)).join(" | ");
    case "union":
      return def.options.map(inner).join(" | ");
    case "optional":
    case "default":
    case "prefault":
      return inner(def.innerType);
    // Only `orFalse` makes one, and what is written for its null is `false`.
    case "nullable":
      return `false | ${inner(def.innerType)}`;
    case "pipe":
      return inner(def.in._zod.def.type === "transform" ? def.out : def.in);
    case "array":
      return `Array<${inner(def.element)}>`;
    case "record":
      return `Record<string, ${inner(def.valueType)}>`;
    case "object": {
      const members = Object.entries(def.shape).map(([key, each]) => member(key, each, `${indent}  `));
      return `{\n${members.join("")}${indent}}`;
    }
    default:
      throw new Error(`scripts/config-types.ts cannot write a schema of the type ${def.type}`);
  }
}

export async function writeConfigTypes(file: string): Promise<void> {
  const loaded = await load();
  const members = Object.entries(loaded.configSchema({ directory: "/", home: "/" }).shape).map(([key, schema]) => {
    const tracker = loaded.TRACKERS.find((each) => each.key === key);
    const doc = tracker ? `\nTake tickets from ${tracker.init.label}. Set exactly one tracker's key.` : "";
    return member(key + doc, schema, "  ");
  });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `/** ${HEADING} */\nexport interface Config {\n${members.join("")}}\n`);
}
