# Library: for a temporary checkout that was installed on the base and has been taken to another commit. A build that
# finds its product there may do nothing, and the gates would then check the base's code.
: "${worktree?}" "${admin?}"
. ./outputs.sh
. ./put-back.sh

# What git does not track, but for dependency folders and the `copy` files, which are older than the install.
# shellcheck disable=SC2016 # For the sandbox's shell.
list_products() {
  with_agents_git 'cd "$worktree" && git ls-files -z --others --directory' | tr '\0' '\n' | while IFS= read -r path; do
    is_dependency "${path%/}" || [ -z "$(find "$worktree/${path%/}" -cnewer "$admin/crew-state" -print -quit)" ] || say "${path%/}"
  done
}
# Runs the step $1 without them. They come back if it fails, as it may for lack of the build secrets.
# shellcheck disable=SC2016 # For the sandbox's shell.
run_without_products() {
  products=$(list_products)
  say "$products" | with_lines 'cd "$worktree" && mkdir "$GIT_DIR/products" &&
    n=0 && for path; do n=$((n + 1)); mv "./$path" "$GIT_DIR/products/$n" || exit; done' || exit
  confined_step "$1" && exit
  code=$?
  say "$products" | with_lines 'cd "$worktree" &&
    n=0 && for path; do n=$((n + 1)); rm -rf "./$path" && mv "$GIT_DIR/products/$n" "./$path"; done'
  exit $code
}
