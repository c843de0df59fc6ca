import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)([.-](?![cm]?[jt]s$).*)?$/i;
const RULE = "=".repeat(80);

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => NOTICE_FILE.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to ship. Use another package.`);
  const texts = files.sort().map((file) => readFileSync(join(folder, file), "utf8").trim());
  return `${RULE}\n${name} ${version}${typeof license === "string" ? ` (${license})` : ""}\n\n${texts.join("\n\n")}\n`;
}

/** The licence of each package that one of these files belongs to. */
export function licenceNotices(files: readonly string[]): string {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = [...new Set([...folders].map(noticeOf))].sort();
  return ["groundcrew's bundles include code from these packages.\n", ...notices].join("\n");
}
