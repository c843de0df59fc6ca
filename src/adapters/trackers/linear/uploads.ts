import { CrewError } from "../../../domain/errors.ts";
import { IMAGE_BYTE_LIMIT, type ImageSource, type LoadedImage } from "../common/images.ts";
import type { LinearClient } from "./client.ts";
import { exchange } from "./http.ts";

const UPLOAD_ORIGIN = "https://uploads.linear.app";
const REDIRECT_LIMIT = 3;

export function linearUploads(client: LinearClient): ImageSource {
  return {
    holds: (url) => URL.canParse(url) && [UPLOAD_ORIGIN, client.url.origin].includes(new URL(url).origin),

    async load(address): Promise<LoadedImage> {
      let url = new URL(address);
      for (let hop = 0; hop <= REDIRECT_LIMIT; hop += 1) {
        const { status, headers, body } = await exchange(url, {
          headers: hop === 0 ? { authorization: client.key.value } : {},
          timeoutMs: client.timeoutMs,
          byteLimit: IMAGE_BYTE_LIMIT,
          env: client.env,
        });
        if (status >= 300 && status < 400 && headers.location) {
          url = new URL(headers.location, url);
          if (url.protocol === "https:" || url.protocol === client.url.protocol) continue;
          throw new CrewError("it redirects to an unencrypted address");
        }
        if (status !== 200) throw new CrewError(`HTTP ${status}`);
        // Anything else that the key can read there is not for the agent.
        const extension = /^image\/(\w+)/i.exec(headers["content-type"] ?? "")?.[1];
        if (extension === undefined) throw new CrewError("it is not an image");
        return { content: body, extension };
      }
      throw new CrewError("it redirects too often");
    },
  };
}
