# Stands in for rm in a sandbox that has shared folders. Those are mounts, which can be emptied but not removed, and
# `rm -rf node_modules && npm ci` should go on all the same.
has_folder=''
for word; do
  case $word in --interactive* | -[iI]* | -[!-]*[iI]*) has_folder=''; break ;; esac
  [ ! -d "$word" ] || has_folder=yes
done
[ -n "$has_folder" ] || { command -p rm "$@"; exit; }
{ errors=$(LC_ALL=C command -p rm "$@" 2>&1 >&3); } 3>&1 && exit
printf '%s\n' "$errors" | command -p grep -vE "(node_modules|venv|vendor|deps|Pods)/*': (Device or r|R)esource busy\$" >&2 && exit 1
exit 0
