# Marks where the submodule started, so that cleanup can tell the agent's commits, and drops credentials.
: "${CREW_IDENTITY?}" "${CREW_PRIVATE?}"

git update-ref refs/remotes/crew/start HEAD &&
git config include.path "$CREW_IDENTITY" &&
if [ -n "$CREW_PRIVATE" ] && url=$(git config remote.origin.url); then
  case $url in http*://*@*) git config remote.origin.url "${url%%://*}://${url#*@}" ;; esac
fi
