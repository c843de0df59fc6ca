import { badInput } from "../../domain/errors.ts";
import { oneLine } from "../../os/text.ts";

const KNOWN = new Map([
  ["linear", "https://mcp.linear.app/mcp"],
  ["slack", "https://mcp.slack.com/mcp"],
  ["notion", "https://mcp.notion.com/mcp"],
]);

export interface McpServer {
  name: string;
  url: string;
}

/** From a known name, or `name=url`. */
export function parseMcpServer(typed: string): McpServer {
  const [given = "", address] = typed.trim().split(/=(.*)/s, 2);
  const name = address === undefined ? given.toLowerCase() : given;
  const url = address ?? KNOWN.get(name) ?? "";
  if (/^\w[\w-]*$/.test(name) && /^https?:\/\/\S+$/.test(url) && URL.canParse(url)) return { name, url };
  // The address is not repeated, since it may hold a key.
  throw badInput(
    `--mcp ${oneLine(given)}${address === undefined ? "" : "=…"} is not an MCP server`,
    `Give ${[...KNOWN.keys()].join(", ")}, or name=https://… for any other.`,
  );
}
