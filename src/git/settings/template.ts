import type { RepositorySettings } from "../../domain/checkout.ts";
import { inert } from "../../os/text.ts";

const MAX_TEMPLATE = 6000;
const FOLDERS = [".github/", "", "docs/"];
const TEMPLATE = /^(\.github\/|docs\/|)pull_request_template(\.md|\.txt)?$/i;
const ONE_OF_SEVERAL = /^\.github\/pull_request_template\/[^/]+\.md$/i;

/** The usual spellings, which are read along with the base. */
export const TEMPLATE_FILES = FOLDERS.flatMap((folder) =>
  ["pull_request_template.md", "PULL_REQUEST_TEMPLATE.md"].map((name) => folder + name),
);

/** These are only listed, to find any other spelling. */
export const TEMPLATE_PLACES = [
  ".github/",
  ".github/PULL_REQUEST_TEMPLATE/",
  ".github/pull_request_template/",
  ...FOLDERS.slice(1).flatMap((folder) =>
    ["pull_request_template", "PULL_REQUEST_TEMPLATE"].flatMap((name) =>
      ["", ".txt", ".MD"].map((end) => folder + name + end),
    ),
  ),
];

/** The repository's template for pull requests. Where it has a folder of them, that is given for the agent to pick from. */
export function findTemplate(files: ReadonlyMap<string, string>): RepositorySettings["template"] {
  const names = [...files.keys()];
  const path = FOLDERS.map((folder) => names.find((name) => TEMPLATE.exec(name)?.[1] === folder)).find(Boolean);
  if (path === undefined) {
    const folder = names.find((name) => ONE_OF_SEVERAL.test(name))?.replace(/[^/]+$/, "");
    return folder === undefined ? undefined : { path: folder };
  }
  const raw = files.get(path) ?? "";
  const text = inert(raw.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n")).trim();
  if (text === "" && TEMPLATE_FILES.includes(path)) return undefined;
  return text === "" || text.length > MAX_TEMPLATE || /[\0\ufffd]/.test(raw) ? { path } : { path, text };
}
