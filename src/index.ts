export type { Config } from "./config/input.ts";
