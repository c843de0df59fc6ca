# Logs in as a push does, but sends nothing, and so runs no hook at either end.
: "${remote?}" "${commit?}"
. ./clone.sh

at_clone -c "remote.$remote.mirror=false" push --dry-run --quiet --no-verify --no-follow-tags \
  --recurse-submodules=no -- "$remote" "$commit:refs/heads/crew-doctor-$$"
