# Answers `filter <name>` for each filter but LFS that `commit` calls for, with `missing <name>` if git has no such.
: "${commit?}"
. ./inherit.sh

read_git_settings in_clone
for filter in $(used_filters "$commit"); do
  case $git_settings in *"filter.$filter."*) say "filter $filter" ;; *) say "missing $filter" ;; esac
done
