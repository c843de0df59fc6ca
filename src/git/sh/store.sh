# Library: makes a private git store, which borrows the objects of the clone.
: "${clone?}"
. ./clone.sh

# Arguments: the store, its branch's ref and tip, the remote, the base's ref, and the reflog that pins what is
# borrowed. It needs no checkout, and can run beside one.
seed_store() {
  write_store=$(cat ./write-store.awk)
  # All that the store learns from the user's git config, which can hold credentials.
  inherited='(user|author|committer)\.(name|email)|core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)'
  inherited=$inherited'|filter\.lfs\.(clean|smudge|process|required)|remote\..*\.(url|promisor|partialclonefilter)'
  pins=$6
  [ -f "$pins" ] || pins=
  {
    in_clone config --get-regexp "^($inherited|extensions\.(objectformat|partialclone))$"
    in_clone for-each-ref --format='%(objectname) %(refname)' "refs/remotes/$4" refs/tags
  } | store=$1 common=$clone/.git pins=$pins awk "$write_store" &&
    say "$clone/.git/objects" >"$1/objects/info/alternates" &&
    say "ref: $2" >"$1/HEAD" &&
    { [ -d "$1/${2%/*}" ] || mkdir -p "$1/${2%/*}"; } &&
    say "$3" >"$1/$2" &&
    say "ref: $5" >"$1/refs/remotes/$4/HEAD"
}
# After the checkout, whose index is $2. The pointer $3 says that the store $1 is whole.
finish_store() {
  # With its time, by which git knows which entries it must check against the files.
  cp -p "$2" "$1/index" && say "gitdir: $1" >"$3"
}
