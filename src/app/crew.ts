export type { Crew } from "../engine/crew.ts";
