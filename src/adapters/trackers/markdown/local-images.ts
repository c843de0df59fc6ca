import { readFile, realpath, stat } from "node:fs/promises";
import { extname, join, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { CrewError } from "../../../domain/errors.ts";
import { IMAGE_BYTE_LIMIT, type ImageSource, type LoadedImage } from "../common/images.ts";

export function localImages(directory: string): ImageSource {
  return {
    holds: (url) => !/^([a-z][a-z0-9+.-]*:|\/\/)/i.test(url),

    async load(url): Promise<LoadedImage> {
      const path = await realpath(resolve(directory, percentDecode(url)));
      if (!path.startsWith(join(await realpath(directory), "/"))) throw new CrewError(`it is outside ${directory}`);
      const extension = extname(path).slice(1).toLowerCase();
      const stats = await stat(path);
      if (!stats.isFile() || !/^(png|jpe?g|gif|webp|svg|avif|bmp|heic|tiff?)$/.test(extension)) {
        throw new CrewError("it is not an image");
      }
      if (stats.size > IMAGE_BYTE_LIMIT) throw new CrewError(`it is over ${IMAGE_BYTE_LIMIT / 1024 / 1024} MiB`);
      return { content: await readFile(path), extension };
    },
  };
}
