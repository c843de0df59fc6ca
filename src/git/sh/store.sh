# Library: makes a private git store, which borrows the objects of the clone.
: "${clone?}"
. ./inherit.sh

# Arguments: the store, its branch's ref and tip, the remote, the base's ref, and the reflog that pins what is
# borrowed. A seventh says where the store will be, if not there. It needs no checkout, and can run beside one.
seed_store() {
  write_store=$(cat ./write-store.awk)
  [ -n "$git_settings" ] || read_git_settings in_clone
  filters=
  ! has_filters || filters=$(used_filters "$3")
  pins=$6
  [ -f "$pins" ] || pins=
  {
    say "$git_settings"
    in_clone for-each-ref --format='%(objectname) %(refname)' "refs/remotes/$4" refs/tags
  } | store=$1 final_store=${7:-$1} common=$git_dir pins=$pins filters=$filters awk "$write_store" &&
    inherit_hooks "$1" && inherit_filter_files "$1" "$filters" &&
    say "$git_dir/objects" >"$1/objects/info/alternates" &&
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
