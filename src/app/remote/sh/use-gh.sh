# The local clone's URL is often an ssh one, and gh's login is good for https only.
gh auth setup-git --hostname github.com || exit
for form in git@github.com: ssh://git@github.com/; do
  git config --global --get-all url.https://github.com/.insteadOf | grep -qxF "$form" ||
    git config --global --add url.https://github.com/.insteadOf "$form" || exit
done
