: "${branch?}"

git fetch --quiet origin && git merge --quiet --ff-only origin/main &&
  git merge --quiet --no-ff --no-edit "origin/$branch" && git push --quiet origin main
