import { explain } from "../../../domain/errors.ts";
import type { TicketImage } from "../../../domain/tracker.ts";

const IMAGE_COUNT_LIMIT = 20;

export interface LoadedImage {
  content: Uint8Array;
  extension: string;
}

export interface ImageSource {
  /** False for an image kept elsewhere, which is left for the agent to fetch. */
  holds(url: string): boolean;
  load(url: string): Promise<LoadedImage>;
}

async function imageReferences(description: string): Promise<Map<string, string>> {
  const references = new Map<string, string>();
  // Most tickets have no image, and a launch should not load a parser to learn that.
  if (!description.includes("![")) return references;
  const { fromMarkdown } = await import("mdast-util-from-markdown");
  const definitions = new Map<string, string>();
  const images: { alt: string; url?: string; label?: string }[] = [];
  const pending = fromMarkdown(description).children.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === "definition") definitions.set(node.identifier, node.url);
    else if (node.type === "image") images.push({ alt: node.alt ?? "", url: node.url });
    else if (node.type === "imageReference") images.push({ alt: node.alt ?? "", label: node.identifier });
    else if ("children" in node) for (const child of node.children.toReversed()) pending.push(child);
  }
  for (const { alt, url, label } of images) references.set(url ?? definitions.get(label ?? "") ?? "", alt);
  references.delete("");
  return references;
}

function fileName(index: number, alt: string, extension: string): string {
  const words = alt.replace(/\.\w+$/, "").match(/[a-z0-9]+/gi) ?? ["image"];
  return `${index + 1}-${words.join("-").slice(0, 60)}.${extension.replace(/\W/g, "").slice(0, 8)}`;
}

export async function collectImages(
  description: string,
  source: ImageSource,
): Promise<{ images: TicketImage[]; warnings: string[] }> {
  const wanted = [...(await imageReferences(description))].filter(([url]) => source.holds(url));
  const warnings =
    wanted.length > IMAGE_COUNT_LIMIT
      ? [`Only the first ${IMAGE_COUNT_LIMIT} of ${wanted.length} images are used`]
      : [];
  const loaded = await Promise.all(
    wanted.slice(0, IMAGE_COUNT_LIMIT).map(async ([url, alt], index) => {
      try {
        const { content, extension } = await source.load(url);
        return [{ url, name: fileName(index, alt, extension), content }];
      } catch (error) {
        warnings.push(`Could not get the image ${url.split("?")[0]}: ${explain(error)}`);
        return [];
      }
    }),
  );
  return { images: loaded.flat(), warnings };
}
