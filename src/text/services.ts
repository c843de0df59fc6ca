import type { Services } from "../domain/checkout.ts";
import { portVariable } from "../domain/service-ports.ts";

/** For the end of an agent's first prompt. Empty when the repository has no services. */
export function servicesSections(services: Services = {}): string[] {
  const lines = Object.entries(services).map(
    ([name, { port }]) => `- ${name}: port ${port ?? `$${portVariable(name)}`}`,
  );
  return lines.length === 0 ? [] : [`These services are running for you on localhost:\n${lines.join("\n")}`];
}
