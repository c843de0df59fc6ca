import * as z from "zod";
import { duration, section, text } from "../fields.ts";

const NOT_IN_A_REF = /^[-/.]|[\s\p{Cc}~^:?*[\\]|\.\.|@\{|\/\/|[/.]$/u;

const refName = text.refine((name) => !NOT_IN_A_REF.test(name), "must be a name that git accepts");

export const gitSection = section({
  remote: refName.default("origin"),
  defaultBranch: refName.optional(),
  fetchTimeoutSeconds: duration(1000).default(60),
  maximumFileMegabytes: z.number().positive().default(50),
});
