# Library: keeps what an install changes out of the agent's work. A temporary checkout keeps all of it, as CI would.
: "${worktree?}" "${admin?}" "${control?}" "${temporary?}" "${dependencies?}"
. ../../../git/sh/confined.sh

# As `confined`, but where the git directory is shared there may be no launcher.
with_agents_git() {
  if has_store; then confined "$@"; return; fi
  (text=$1; shift; export GIT_DIR="$admin"; eval "$text")
}
# Runs the script $1 with the lines of standard input as its arguments, if there are any.
with_lines() {
  set -- "$1"
  while IFS= read -r line; do [ -z "$line" ] || set -- "$@" "$line"; done
  [ $# = 1 ] || with_agents_git "$@"
}
restore=$(cat ./restore-tracked.sh)
ignore=$(cat ./ignore-new.sh)
# shellcheck disable=SC2016 # For the sandbox's shell.
list_edits() {
  with_agents_git 'cd "$worktree" && git --no-optional-locks status --porcelain -z --no-renames --untracked-files=normal' |
    tr '\0' '\n'
}

# Around `give`, which knows exactly what the install changed. What a person has edited meanwhile is newer, and stays.
before_giving() {
  replacing=''
  [ -z "$temporary" ] && [ -s "$entry/replaced" ] || return 0
  # shellcheck disable=SC3013 # Every sh has -nt.
  replacing=$(while IFS= read -r path; do [ "$worktree/$path" -nt "$admin/crew-state" ] || say "$path"; done <"$entry/replaced")
}
after_giving() {
  [ -z "$temporary" ] || return 0
  [ -z "$replacing" ] || say "$replacing" | with_lines "in_place=
$restore"
  set --
  while IFS= read -r line; do set -- "$@" "${line#* }"; done <"$entry/outputs"
  # Most repositories ignore all of it already, which the host's git can tell without starting a sandbox.
  [ $# = 0 ] || (cd "$worktree" && in_worktree --literal-pathspecs ls-files -z --others --directory --exclude-standard -- "$@") |
    tr '\0' '\n' | with_lines "$ignore"
}

# Around an install in the worktree itself. The list outlives one that is killed, whose edits are then not taken for a
# person's. Of new files, only those that are plainly an install's are ignored.
before_installing() {
  [ -n "$temporary" ] || [ -f "$control/edits" ] || { list_edits >"$control/edits.new" && mv "$control/edits.new" "$control/edits"; }
}
after_installing() {
  [ -z "$temporary" ] && [ -f "$control/edits" ] || return 0
  edits=$(list_edits | awk 'FILENAME != "-" { old[substr($0, 4)]; next } !(substr($0, 4) in old)' "$control/edits" -)
  say "$edits" | sed -n 's/^[^?][^?] //p' | with_lines "in_place=yes
$restore"
  made="($(say "$dependencies" | sed 's/\./\\./g; s/ /|/g')|\.yarn|[^/]*\.egg-info)/|[^/]*(\.lockb?|-lock\.(json|yaml))|go\.sum|\.pnp\.[^/]*"
  say "$edits" | sed -n 's/^?? //p' | grep -E "(^|/)($made)\$" | with_lines "$ignore"
  rm -f "$control/edits"
}
