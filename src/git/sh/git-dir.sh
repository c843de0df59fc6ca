# Library. Sets `git_dir` to the git directory of the clone $1: its `.git`, or where that points, as to `.bare`.
find_git_dir() {
  git_dir=$1/.git git_link=''
  [ -f "$git_dir" ] || return 0
  read -r git_link <"$git_dir"
  git_link=${git_link%"$(printf '\r')"}
  case $git_link in
    'gitdir: /'*) git_dir=${git_link#gitdir: } ;;
    'gitdir: '*) git_link=${git_link#gitdir: } && git_dir=$1/${git_link#./} ;;
  esac
}
