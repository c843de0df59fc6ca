import { once } from "node:events";
import { createServer } from "node:http";
import { LINEAR_WEBHOOK_SIGNATURE_HEADER, LinearWebhookClient } from "@linear/sdk/webhooks";
import { badInput } from "../../../domain/errors.ts";
import { unlessThrown } from "../../../os/files.ts";

const BODY_BYTE_LIMIT = 2 * 1024 * 1024;

type Listening = { port: number; secret: string | undefined; onChange(): void };

/** Calls `onChange` for each delivery that Linear signed in the last minute. What a delivery says is never used. */
export async function listenForWebhooks({
  port,
  secret,
  onChange,
}: Listening): Promise<{ port: number; close(): void }> {
  if (!secret) {
    throw badInput(
      "linear.webhookPort is set, but LINEAR_WEBHOOK_SECRET is not",
      "Set it to the signing secret on the webhook's page in Linear's API settings, or remove the port.",
    );
  }
  const verifier = new LinearWebhookClient(secret);

  const server = createServer({ requestTimeout: 10_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= BODY_BYTE_LIMIT) chunks.push(chunk);
      else if (!response.headersSent) response.writeHead(413).end();
    });
    request.on("end", () => {
      if (response.headersSent) return;
      const signature = String(request.headers[LINEAR_WEBHOOK_SIGNATURE_HEADER]);
      const genuine = unlessThrown(() => verifier.verify(Buffer.concat(chunks), signature));
      response.writeHead(genuine ? 200 : 401).end();
      if (genuine) onChange();
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((cause: Error) => {
    throw badInput(`Cannot listen for webhooks on port ${port}: ${cause.message}`, "Choose another port.", cause);
  });
  return {
    port: (server.address() as { port: number }).port,
    close: () => server.close().closeAllConnections(),
  };
}
