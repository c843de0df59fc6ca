export { allPass, failure, trying } from "../../domain/check.ts";
