# Prints `<path>\0<line>` for each line of the files that the arguments match: in `commit`, whose id and a colon then
# come before each path, or else in the folder.
: "${folder?}" "${commit?}"
. ../../sh/git.sh

git -C "$folder" grep -z --no-color --no-line-number --no-column -e '' "${commit:---no-index}" -- "$@" \
  ':(exclude,glob)**/node_modules/**'
[ $? -le 1 ]
