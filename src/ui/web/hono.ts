// All that the board takes from hono. The build gives this file a bundle of its own, which no other command reads.
export { getRequestListener } from "@hono/node-server";
export { Hono } from "hono";
export { bodyLimit } from "hono/body-limit";
export { streamSSE } from "hono/streaming";
