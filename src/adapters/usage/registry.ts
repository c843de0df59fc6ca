export { codexbarMeter } from "./codexbar.ts";
