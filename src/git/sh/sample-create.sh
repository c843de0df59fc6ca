: "${remote?}"

git init --quiet --bare --initial-branch=main "$remote" && git init --quiet --initial-branch=main &&
  git remote add origin "$remote" && git add --all && git commit --quiet --message "Start the shop" &&
  git push --quiet origin main
