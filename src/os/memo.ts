/** Opens each thing once, on first use. A failure is not remembered, so the next use tries again. */
export { default as once } from "p-memoize";
