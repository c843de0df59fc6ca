import { sh } from "../git/script.ts";

/**
 * These run in the local clone. Under `$marks`, `tip` keeps the runner's tip, `agreed` is the last commit that both
 * branches were at, `noted` is the tip that a person was asked about, and `made` says that crew made the branch.
 */
const PRELUDE = sh`
need_clone
ref=refs/heads/$branch
tip_of() { in_clone rev-parse -q --verify "$1"; }
is_ancestor() { in_clone merge-base --is-ancestor "$1" "$2"; }
is_checked_out() {
  [ -n "$(in_clone for-each-ref --format='%(worktreepath)' "$ref")" ] ||
    grep -qsxF "$ref" "$clone"/.git/rebase-*/head-name "$clone"/.git/worktrees/*/rebase-*/head-name
}
fetch() {
  in_clone fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune \
    --upload-pack='git -c uploadpack.allowAnySHA1InWant=true upload-pack' -- "$url" "$@"
}
# git-lfs files what it reads under its true hash. What is missed stays on the runner, and is asked for next time.
fetch_lfs() {
  in_clone grep -q filter=lfs "$@" -- ':(glob)**/.gitattributes' || return 0
  in_clone log -m -p --text --no-color --no-ext-diff --no-textconv --format= "$@" --not --remotes -- |
    LC_ALL=C sed -n 's,^+oid sha256:\(\([0-9a-f][0-9a-f]\)\([0-9a-f][0-9a-f]\)[0-9a-f]*\)$,\2/\3/\1,p' | sort -u |
    while read -r object; do
      [ -f "$clone/.git/lfs/objects/$object" ] ||
        eval "$GIT_SSH_COMMAND" runner '"cat $quoted_objects/$object"' </dev/null | git -C "$clone" lfs clean >/dev/null
    done
  return 0
}`;

/** Arguments are commits that the clone must have. Answers `send` when the person's commits should go to the agent. */
export const IMPORT_TIP = sh`${PRELUDE}
in_clone rev-list --quiet --objects "$@" --not --all -- 2>/dev/null || fetch "$@" || exit
in_clone update-ref "$marks/tip" "$tip" || exit
fetch_lfs "$tip"
person=$(tip_of "$ref") agreed=$(tip_of "$marks/agreed")
settle() {
  printf '%s\n' "$@" "update $marks/agreed $tip" "delete $marks/noted" "delete $diverged" |
    in_clone update-ref -m "crew: the agent's commits" --stdin
}
diverge() {
  printf "update %s $1\n" "$diverged" "$marks/noted" | in_clone update-ref --stdin && say "diverged $diverged"
}
# A branch that is checked out is not moved under a person's files. It catches up once it is free.
take() { is_checked_out || settle "update $ref $tip $person"; }
if [ -z "$person" ]; then settle "create $ref $tip" "update $marks/made $tip"
elif [ "$person" = "$tip" ]; then settle
elif [ "$person" = "$agreed" ]; then take
elif is_ancestor "$person" "$tip" && { [ -z "$agreed" ] || ! is_ancestor "$person" "$agreed"; }; then take
else
  say "commit $person"
  # Deleting the ref is how a person says that their own tip stands.
  if [ -z "$refused" ] && { [ "$tip" = "\${agreed:-$base}" ] || is_ancestor "$tip" "$person" ||
    { [ "$tip" = "$(tip_of "$marks/noted")" ] && ! tip_of "$diverged" >/dev/null; }; }; then
    in_clone push -q --no-verify --no-follow-tags --recurse-submodules=no -- "$url" "+$person:$marks/person" && say "send $person"
  else
    diverge "$tip"
  fi
  exit
fi || exit
say "commit $tip"
[ -z "$diverged_there" ] || diverge "$diverged_there"
`;

/** On the runner: as if the person had committed in the worktree. The agent's uncommitted edits stay, or it fails. */
export const TAKE_PERSONS_TIP = sh`
in_worktree() { git --git-dir="$admin" --work-tree="$worktree" "$@"; }
cd "$worktree" && [ "$(in_worktree symbolic-ref -q HEAD)" = "refs/heads/$branch" ] &&
  [ "$(in_worktree rev-parse HEAD)" = "$tip" ] || exit
in_worktree update-index -q --refresh
in_worktree reset -q --keep "$person"`;

/**
 * After a removal on the runner: fetches what was saved there and clears crew's own refs. `settled` is the branch's tip
 * on the runner just before. Without it the runner may have lost the run, and what was imported is the only copy.
 */
export const FETCH_SAVED = sh`${PRELUDE}
[ $# = 0 ] || { fetch $(for saved; do say "+$saved:$saved"; done) && fetch_lfs "$@"; } || exit
tip=$(tip_of "$marks/tip")
if [ -z "$settled" ] && [ -n "$tip" ] && [ -z "$(in_clone for-each-ref --contains "$tip" "$ref" refs/remotes "$@")" ]; then
  saved=\${diverged%/*}/commits-$(printf %.12s "$tip")
  in_clone update-ref "$saved" "$tip" && say "saved $saved" || exit
fi
if [ -n "$settled" ] && [ "$(tip_of "$ref")" = "$settled" ] && tip_of "$marks/made" >/dev/null && ! is_checked_out; then
  in_clone update-ref -d "$ref" "$settled" || exit
fi
in_clone for-each-ref --format='delete %(refname)' "$marks" "$diverged" | in_clone update-ref --stdin
`;
