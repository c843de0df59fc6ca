# On the runner: makes the clone if it is missing and there is a `url`, and lends it an identity where git has none.
: "${remote?}" "${url?}" "${name?}" "${email?}"
. ../../git/sh/clone.sh
if [ -n "$url" ] && [ ! -e "$clone/.git" ]; then
  [ ! -e "$clone" ] || rmdir "$clone" 2>/dev/null ||
    refuse "$clone is on the runner already, and is not a git clone" "Move it away, or change remote.repoRoot."
  # Made beside its place and moved there, so that a clone that is cut short is never taken for a whole one.
  draft=$clone.crew-$$
  trap 'rm -rf "$draft" "${clone:?}/${draft##*/}"' EXIT
  trap 'exit 143' HUP TERM
  mkdir -p "${clone%/*}" && git clone -q --origin "$remote" -- "$url" "$draft" || exit
  [ -e "$clone" ] || mv "$draft" "$clone" || exit
fi
[ -d "$clone/.git" ] || exit 0
git -C "$clone" config user.name >/dev/null || [ -z "$name" ] || in_clone config user.name "$name"
git -C "$clone" config user.email >/dev/null || [ -z "$email" ] || in_clone config user.email "$email"
exit 0
