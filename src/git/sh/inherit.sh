# Library: what a worktree, and its private store, take over from the clone.
: "${clone?}"
. ./originals.sh
. ./filters.sh

# Sets `git_settings`, with the function $1 as git. They are all that a store learns from the user's git config, which
# can hold credentials.
read_git_settings() {
  inherited='(user|author|committer)\.(name|email)|remote\..*\.(url|promisor|partialclonefilter)|extensions\.(objectformat|partialclone)'
  inherited=$inherited'|core\.(autocrlf|eol|safecrlf|whitespace|filemode|symlinks|ignorecase|precomposeunicode|commentchar)'
  inherited=$inherited'|core\.(excludesfile|attributesfile|hookspath|sparsecheckout|sparsecheckoutcone|checkroundtripencoding)'
  inherited=$inherited'|filter\..*\.(clean|smudge|process|required)|diff\.git-crypt.*\.textconv|transcrypt\.(cipher|password|openssl-path)'
  inherited=$inherited'|merge\.(ff|conflictstyle|renormalize|.*\.driver)|pull\.(rebase|ff)|rebase\.(autosquash|autostash)'
  inherited=$inherited'|commit\.cleanup|i18n\.commitencoding|gerrit\.createchangeid|includeif\.onbranch:.*'
  git_settings=$("$1" config --get-regexp "^($inherited)$")
  # The last is crew's own.
  git_settings=${git_settings%?core.hookspath /dev/null}
}
# Sets `setting` to the last value of the key $1.
get_setting() {
  setting=
  case $git_settings in *"$1 "*) ;; *) return 1 ;; esac
  while read -r key rest; do [ "$key" != "$1" ] || setting=$rest; done <<END
$git_settings
END
}
# Prints the names of the filters, but for LFS, that the attributes of the commit $1 or the user's own call for.
used_filters() {
  get_setting core.attributesfile || setting=${XDG_CONFIG_HOME:-$HOME/.config}/git/attributes
  case $setting in \~/*) setting=$HOME${setting#?} ;; esac
  {
    at_clone grep -h -e filter= "$1" -- ':(glob)**/.gitattributes'
    cat "$git_dir/info/attributes" "$setting"
  } 2>/dev/null | tr -d '\r' | awk '!/^[ \t]*#/ { for (n = 2; n <= NF; n++) if (sub(/^filter=/, "", $n) && $n != "lfs" && !seen[$n]++) printf "%s ", $n }'
}
# Sets `keys` to git-crypt's folder, which lies in the git directory of the checkout that was unlocked.
find_keys() {
  for keys in "$git_dir/git-crypt" "$git_dir"/worktrees/*/git-crypt; do
    [ -d "$keys/keys" ] && [ ! -L "$keys" ] && [ ! -e "${keys%/*}/crew-state" ] && return
  done
  return 1
}
# Gives the record $1 the clone's sparse patterns and its own config, as `git worktree add` does, and git-crypt's keys.
inherit_into_record() {
  if [ -f "$git_dir/config.worktree" ] && [ ! -f "$1/config.worktree" ]; then
    cp "$git_dir/config.worktree" "$1/config.worktree" || return
    for key in core.bare core.worktree; do git config -f "$1/config.worktree" --unset-all $key; done
  fi
  if is_sparse && [ ! -f "$1/info/sparse-checkout" ]; then
    mkdir -p "$1/info" && cp "$git_dir/info/sparse-checkout" "$1/info/" || return
  fi
  ! find_keys || [ -L "$1/git-crypt" ] || ln -s "$keys" "$1/git-crypt"
}
is_sparse() { [ -f "$git_dir/info/sparse-checkout" ] && [ "$(in_clone config --type=bool core.sparseCheckout)" = true ]; }
# Copies into the store $1 the hooks that git would run, unless the repository's own files hold them. Those that wait
# for a push never run in a sandbox, and are where tokens are kept.
inherit_hooks() {
  get_setting core.hookspath || setting=$git_dir/hooks
  case $setting in \~/*) setting=$HOME${setting#?} ;; .git/*) setting=$git_dir/${setting#.git/} ;; /*) ;; *) return 0 ;; esac
  hooks=$1/hooks
  set --
  for hook in "$setting"/*; do
    case ${hook##*/} in *.sample | pre-push* | *-receive | update | post-update) ;; *) [ -e "$hook" ] && set -- "$@" "$hook" ;; esac
  done
  for hook; do
    # A folder that holds no hook is not one of hooks.
    case ${hook##*/} in pre-* | post-* | *-msg) mkdir -p "$hooks" && cp -RL "$@" "$hooks/"; return ;; esac
  done
}
# Copies into the store $1 what the filters $2 keep in the git directory.
inherit_filter_files() {
  case $2 in *git-crypt*) ! find_keys || cp -RLp "$keys" "$1/" || return ;; esac
  case " $2" in *" crypt "*) [ ! -d "$git_dir/crypt" ] || cp -RLp "$git_dir/crypt" "$1/" ;; esac
}
