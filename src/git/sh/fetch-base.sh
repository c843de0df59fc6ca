# Answers `base <commit> <branch>`, `file <name>` for each argument that is a file there, then the files in `contents`.
# Git does not say which branch a remote's HEAD names, but its packet trace does, which saves a second connection.
# Transports without packets get the second one.
: "${clone?}" "${remote?}" "${wanted?}" "${described?}" "${contents?}" "${boundary?}" "${max_bytes?}"
. ./mend-clone.sh

need_clone
cd "$clone" || exit
# A clone that git cannot read must not pass for a folder of some repository above it.
export GIT_DIR="$git_dir"
fsync=pack blobs=''
advertisement=$(cat ./advertisement.awk)
advertised() { { "$@" 2>&1 || say "crew: failed"; } | awk -v wanted="$wanted" "$advertisement"; }
fetch() { fetch_objects "$remote" "$wanted"; }
traced_fetch() { (export GIT_TRACE_PACKET=2; advertised fetch); }
found=$(traced_fetch) || { mend_every_run && found=$(traced_fetch); } || {
  need_remote "$remote"
  git ls-remote --exit-code -- "$remote" "$wanted" >/dev/null 2>&1
  [ $? = 2 ] || exit 1
}
[ -n "$found" ] || { found=$(advertised git ls-remote --symref -- "$remote" "$wanted") && { [ -z "$found" ] || fetch; }; } || exit
[ -n "$found" ] || refuse "The remote $remote of $clone has no $described" "Push that branch, or set git.defaultBranch to one that exists."
commit=${found%% *} branch=${found#* refs/heads/}
say "base $commit $branch"
git update-ref --create-reflog -m "crew: fetch" "refs/remotes/$remote/$branch" "$commit" 2>/dev/null &
files=$(git ls-tree "$commit" -- "$@") || exit
while read -r _ type id name; do
  [ "$type" = blob ] || continue
  say "file $name"
  case " $contents " in *" $name "*) blobs="$blobs $id $name" ;; esac
done <<END
$files
END
# shellcheck disable=SC2086 # Pairs of an id and a name.
[ -z "$blobs" ] || printf '%s %s\n' $blobs | git cat-file --batch="$boundary%(rest)" | head -c "$max_bytes"
wait
