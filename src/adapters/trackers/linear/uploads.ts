import { CrewError } from "../../../domain/errors.ts";
import { exchange, type HttpResponse } from "../../../os/http.ts";
import { FILE_BYTE_LIMIT } from "../common/attachments.ts";
import type { ImageSource, LoadedImage } from "../common/images.ts";
import type { LinearClient } from "./client.ts";

const UPLOAD_ORIGIN = "https://uploads.linear.app";
const REDIRECT_LIMIT = 3;

/** A gateway may serve uploads too. Whatever else the key can read there is not for the agent. */
export function isUpload(client: LinearClient, address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { origin, pathname } = new URL(address);
  return origin === UPLOAD_ORIGIN || (origin === client.url.origin && pathname.startsWith("/uploads/"));
}

export async function download(client: LinearClient, address: string): Promise<HttpResponse> {
  let url = new URL(address);
  for (let hop = 0; hop <= REDIRECT_LIMIT; hop += 1) {
    const response = await exchange(url, {
      headers: hop === 0 ? { authorization: client.key.value } : {},
      timeoutMs: client.timeoutMs,
      byteLimit: FILE_BYTE_LIMIT,
      env: client.env,
    });
    const { status, headers } = response;
    if (status === 200) return response;
    if (status < 300 || status >= 400 || !headers.location) throw new CrewError(`HTTP ${status}`);
    url = new URL(headers.location, url);
    if (url.protocol !== "https:" && url.protocol !== client.url.protocol)
      throw new CrewError("it redirects to an unencrypted address");
  }
  throw new CrewError("it redirects too often");
}

export function linearUploads(client: LinearClient): ImageSource {
  return {
    holds: (url) => URL.canParse(url) && [UPLOAD_ORIGIN, client.url.origin].includes(new URL(url).origin),

    async load(address): Promise<LoadedImage> {
      const { headers, body } = await download(client, address);
      const extension = /^image\/(\w+)/i.exec(headers["content-type"] ?? "")?.[1];
      if (extension === undefined) throw new CrewError("it is not an image");
      return { content: body, extension };
    },
  };
}
