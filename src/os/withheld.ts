/**
 * Variables that no command inherits. A registry adds its adapters' secrets as it is loaded. The git ones are set when
 * crew is started from a hook or an alias, and would redirect every git command.
 */
export const WITHHELD = new Set(["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"]);
