import { statSync } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { basename, extname, join, relative, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { CrewError } from "../../../domain/errors.ts";
import { unlessThrown } from "../../../os/files.ts";
import { FILE_BYTE_LIMIT, type FileSource } from "../common/attachments.ts";
import type { ImageSource, LoadedImage } from "../common/images.ts";

function isLocal(url: string): boolean {
  return !/^([a-z][a-z0-9+.-]*:|\/\/)/i.test(url);
}

/** Follows links, so that none leads out of the folder. */
async function pathInside(directory: string, url: string): Promise<string> {
  const path = await realpath(resolve(directory, percentDecode(url)));
  if (!path.startsWith(join(await realpath(directory), "/"))) throw new CrewError(`it is outside ${directory}`);
  return path;
}

async function readWithinLimit(path: string): Promise<Buffer> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new CrewError("it is not a file");
  if (stats.size > FILE_BYTE_LIMIT) throw new CrewError(`it is over ${FILE_BYTE_LIMIT / 1024 / 1024} MiB`);
  return readFile(path);
}

export function localImages(directory: string): ImageSource {
  return {
    holds: isLocal,

    async load(url): Promise<LoadedImage> {
      const path = await pathInside(directory, url);
      const extension = extname(path).slice(1).toLowerCase();
      if (!/^(png|jpe?g|gif|webp|svg|avif|bmp|heic|tiff?)$/.test(extension)) throw new CrewError("it is not an image");
      return { content: await readWithinLimit(path), extension };
    },
  };
}

export function localFiles(directory: string): FileSource {
  const fileOf = (url: string): string => url.replace(/#.*/, "");
  return {
    // A link to no file here is most likely to one in the repository, where the agent will find it.
    holds: (url) =>
      isLocal(url) && unlessThrown(() => statSync(resolve(directory, percentDecode(fileOf(url)))).isFile()) === true,

    async load(url): ReturnType<FileSource["load"]> {
      const path = await pathInside(directory, fileOf(url));
      // The folder may be a clone, with its `.env` and `.git`.
      if (/(^|\/)\./.test(relative(await realpath(directory), path))) throw new CrewError("it is hidden");
      return { content: await readWithinLimit(path), title: basename(path) };
    },
  };
}
