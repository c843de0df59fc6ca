/**
 * Variables that no command inherits. The git ones are set when crew is started from a hook or an alias, and would
 * redirect every git command.
 */
export const WITHHELD = /^(LINEAR_API_KEY|LINEAR_WEBHOOK_SECRET|GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX))$/;
