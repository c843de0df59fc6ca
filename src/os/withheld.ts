/** The git ones are set when crew is started from a hook or an alias, and would redirect every git command. */
const names = new Set(["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"]);

/** Variables that no command inherits. A registry adds its adapters' secrets as it is loaded. */
export const WITHHELD = {
  add: (name: string): unknown => names.add(name),
  test: (name: string): boolean => names.has(name),
};
