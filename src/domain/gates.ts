/** Stands before a round's gates when the install failed without the build secrets, and they ran on the base's. */
export const SECOND_INSTALL = "(install without secrets)";
/** Takes its place once the base has shown that the install needs them. */
export const BASE_INSTALL = "(the base's install)";

const RUNS_NO_TESTS = ["format", "build", "lint", "typecheck", BASE_INSTALL];

/** Whether there are gates, and their names show that none of them runs tests. Any other name may. */
export function lacksTests(names: readonly string[]): boolean {
  return names.length > 0 && names.every((name) => RUNS_NO_TESTS.includes(name));
}
