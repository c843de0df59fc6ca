import { isUtf8 } from "node:buffer";
import type { AttachedFile, TicketLink } from "../../../domain/context.ts";
import { explain } from "../../../domain/errors.ts";
import { proseLines } from "../../../domain/prose.ts";
import { decodeText, oneLine } from "../../../os/text.ts";

export const FILE_BYTE_LIMIT = 25 * 1024 * 1024;
const FILE_COUNT_LIMIT = 20;
/** A launch does not wait for what no agent can read. */
const RECORDING = /\.(mp4|mov|webm|mkv|avi|mp3|m4a|wav)$/i;
const TARGET = String.raw`(?:<([^<>]{1,2000})>|((?:[^\s()]|\([^\s()]{0,50}\)){1,2000}))`;
/** An inline link or image, a link definition, or a bare address. */
const LINK = new RegExp(
  String.raw`(!?)\[([^[\]]{0,300})\]\(\s?${TARGET}|^ {0,3}\[([^[\]]{1,300})\]:\s{0,8}${TARGET}|(https?://[^\s<>()]{1,2000}[\w/])`,
  "g",
);
const IMAGE = /\.(png|jpe?g|gif|webp|avif|bmp|heic|tiff?|svg)$/i;

export interface FileSource {
  /** False for a file kept elsewhere, which is left for the agent to fetch. */
  holds(url: string): boolean;
  /** With `title` when the source knows better than the link. Undefined for what turns out to be an outsider's. */
  load(url: string): Promise<{ content: Uint8Array; title?: string } | undefined>;
}

/** The links outside code blocks, but for images. A launch should not load a parser to find them. */
export function linksIn(markdown: string): TicketLink[] {
  return proseLines(markdown).flatMap((line) =>
    [...line.matchAll(LINK)].flatMap(([, image, text, angled, plain, label, ...others]) => {
      const url = angled ?? plain ?? others.find(Boolean) ?? "";
      return image || (label && IMAGE.test(url)) ? [] : { title: (text ?? "").replaceAll("\\", ""), url };
    }),
  );
}

function textOf(content: Uint8Array): string | undefined {
  // PowerShell and Notepad save UTF-16.
  if (content[0] === 0xff && content[1] === 0xfe) return new TextDecoder("utf-16le").decode(content);
  const text = isUtf8(content) && !content.includes(0) ? decodeText(content) : undefined;
  return text?.startsWith("%PDF-") ? undefined : text;
}

/** One that cannot be had is a warning, and the rest still come. */
export async function collectFiles(
  links: readonly TicketLink[],
  source: FileSource,
): Promise<{ files: AttachedFile[]; leftOut: number; warnings: string[] }> {
  const byUrl = new Map(links.map((link) => [link.url.split(/[?#]/)[0], link]));
  const wanted = [...byUrl.values()].filter(({ url, title }) => !RECORDING.test(title) && source.holds(url));
  const warnings =
    wanted.length > FILE_COUNT_LIMIT ? [`Only the first ${FILE_COUNT_LIMIT} of ${wanted.length} files are used`] : [];
  let leftOut = 0;
  const loaded = await Promise.all(
    wanted.slice(0, FILE_COUNT_LIMIT).map(async (link, index): Promise<AttachedFile[]> => {
      const address = link.url.split(/[?#]/)[0] ?? "";
      try {
        const file = await source.load(link.url);
        if (file === undefined) {
          leftOut += 1;
          return [];
        }
        const title = oneLine(file.title ?? (link.title || address.slice(address.lastIndexOf("/") + 1))).slice(0, 200);
        const name = `file-${index + 1}-${title.replace(/[^\w.]+/g, "-").slice(-80)}`;
        return [{ title, name, content: file.content, text: textOf(file.content) }];
      } catch (error) {
        warnings.push(`Could not get the file ${address}: ${explain(error)}`);
        return [];
      }
    }),
  );
  return { files: loaded.flat(), leftOut, warnings };
}

/** Starts on the description's files at once, so that they arrive while the thread is still being read. */
export function loadingAhead(source: FileSource, links: readonly TicketLink[]): FileSource {
  const loads = new Map<string, ReturnType<FileSource["load"]>>();
  const remembering: FileSource = {
    holds: source.holds,
    load(url): ReturnType<FileSource["load"]> {
      const loading = loads.get(url) ?? source.load(url);
      loads.set(url, loading);
      return loading;
    },
  };
  void collectFiles(links, remembering);
  return remembering;
}
