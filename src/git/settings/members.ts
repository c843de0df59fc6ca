import type { Host } from "../../domain/host.ts";
import { unlessThrown } from "../../os/files.ts";
import { gitScript, outputOf } from "../script.ts";
import { type Files, textOf } from "./files.ts";
import { readManifest } from "./node.ts";
import members from "./sh/members.sh";

async function workspacePatterns(files: Files): Promise<string[]> {
  let listed = readManifest(files).workspaces;
  if (files.has("pnpm-workspace.yaml")) {
    const { parse } = await import("yaml");
    listed = unlessThrown(() => parse(textOf(files, "pnpm-workspace.yaml"), { logLevel: "error" }));
  }
  const patterns: unknown = Array.isArray(listed) ? listed : Object(listed).packages;
  return Array.isArray(patterns) ? patterns.filter((each) => typeof each === "string" && !each.includes("..")) : [];
}

/** The files with the manifests of a monorepo's packages: those of `commit`, or without one those in the folder. */
export async function withMembers(
  host: Host,
  folder: string,
  commit: string | undefined,
  files: Files,
): Promise<Files> {
  const paths = (await workspacePatterns(files)).map((pattern) => {
    const path = `${pattern.replace(/^!?(?:\.?\/)*|\/+$/g, "") || "."}/package.json`;
    return pattern.startsWith("!") ? `:(exclude,glob)${path}` : `:(glob)${path}`;
  });
  if (!paths.some((path) => path.startsWith(":(glob)"))) return files;
  const result = await host.exec(gitScript(members, { folder, commit }, ...paths));
  const found = new Map<string, string>();
  for (const line of outputOf(result, `Could not read the packages of ${folder}`).split("\n")) {
    const [place = "", text] = line.split("\0");
    const path = commit === undefined ? place : place.slice(commit.length + 1);
    if (text !== undefined) found.set(path, `${found.get(path) ?? ""}${text}\n`);
  }
  return new Map([...found, ...files]);
}
