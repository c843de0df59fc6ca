# The install step of a worktree, on the host. It gives the worktree the shared install of its inputs, and first makes
# that from the base `commit`, in a checkout of its own, the stage, if there is none. Otherwise it installs for this
# worktree alone. The commands arrive as CREW_STEP_* variables, since they hold secrets. Arguments are the `copy` patterns.
# shellcheck disable=SC2030,SC2031 # In seed_stage alone, the stage is the worktree.
: "${ref?}" "${stage?}" "${stage_root?}" "${shares?}" "${apart?}"
. ./way.sh
. ./inputs.sh
. ./give.sh
. ./base-products.sh
. ./put-back.sh
. ../../../git/sh/confined.sh
. ../../../os/sh/detach.sh

create=$CREW_STEP_CREATE discard=$CREW_STEP_DISCARD tidy=$CREW_STEP_TIDY warm_up=$CREW_STEP_WARM_UP
staged=$CREW_STEP_STAGED update=$CREW_STEP_UPDATE own=$CREW_STEP_OWN in_place=$CREW_STEP_IN_PLACE again=$CREW_STEP_AGAIN secrets=$CREW_STEP_SECRETS
unset CREW_STEP_CREATE CREW_STEP_DISCARD CREW_STEP_TIDY CREW_STEP_WARM_UP CREW_STEP_UPDATE
unset CREW_STEP_STAGED CREW_STEP_OWN CREW_STEP_IN_PLACE CREW_STEP_AGAIN CREW_STEP_SECRETS
confined_step() { printf %s "$1" | env -i TERM="$TERM" /bin/sh -s; }
host_step() { printf %s "$1" | /bin/sh -s; }

# A queue of process ids in the file that $1 names. The first that lives has the turn, so a turn dies with its holder.
take_turn() {
  turn=$shelf/$inputs.$1 dead=' ' waited=''
  while :; do
    first=''
    [ -f "$turn" ] && while read -r holder; do
      case $dead in *" $holder "*) ;; *) first=$holder; break ;; esac
    done <"$turn"
    [ "$first" != $$ ] || return 0
    if [ -z "$first" ]; then echo $$ >>"$turn" || return; continue; fi
    case $(ps -ww -o args= -p "$first" 2>/dev/null || cat "/proc/$first/cmdline" 2>/dev/null) in
      *"${shelf##*/}"*) ;;
      *) dead="$dead$first "; continue ;;
    esac
    [ -n "$waited" ] || echo "crew: waiting for the same install, which another ticket has begun"
    waited=yes
    for _ in 1 2 3 4 5 6 7 8 9 10; do
      [ "$1" = making ] && find_entry && turn='' && return
      [ -s "$turn" ] || break
      sleep 0.2
    done
  done
}
end_turn() { [ -z "$turn" ] || [ "$first" != $$ ] || true >"$turn"; turn=''; }
drop_stage() { [ -z "$has_stage" ] || host_step "$discard" >/dev/null 2>&1; has_stage=''; }
finish() { cd / && end_turn; drop_stage; [ -z "$dropping" ] || wait "$dropping"; rm -f "$layers/held/lower" "$layers/seed/lower"; [ ! -e "$apart" ] || delete_later "$apart" 3>&- 4>&-; }

# A power cut may have lost files that looked written, unless they had had minutes to reach the disk.
is_sound() {
  { read -r made_in && read -r holds made_from made_as repeat; } <"$entry/ready" || return
  if [ -f "$entry/settled" ]; then :
  elif [ "$made_in" != "$boot" ]; then return 1
  elif [ -n "$(find "$entry/ready" -mmin +5)" ]; then true >"$entry/settled"; fi
  # People sweep their disks for node_modules and the like.
  while IFS= read -r line; do
    exists "$entry/${line%% *}/${line#* }" || exists "$entry/${line%% *}-named/${line#* }" || return
  done <"$entry/outputs"
}
find_entry() {
  for entry in "$shelf/$inputs" "$shelf/$inputs-$head"; do
    [ -f "$entry/ready" ] && use held "$entry" && is_sound 2>/dev/null && read -r way overlays <"$shelf/way" && return
  done
  entry=''
  return 1
}
git_stamp() { (cd "$stage_root/git" && find . -type f ! -name index -exec cksum {} + | sort); }
# Puts the last install's dependencies in the stage, if only packages have changed since. Exits with 2 if that is cut short.
seed_stage() (
  [ -n "$update" ] && [ "$holds" = whole ] && [ -f "$shelf/last" ] && read -r its_setting entry <"$shelf/last" && [ "$its_setting" = "$setting" ] &&
    use seed "$entry" && is_sound && [ "$holds" = whole ] && ! grep -q '^rest ' "$entry/outputs" &&
    [ -n "$(find "$entry" -maxdepth 3 \( -name .package-lock.json -o -name .modules.yaml \))" ] || exit 1
  worktree=$stage run=$stage_name layers=$stage_root/layers home=$stage_root/home temporary=yes
  [ "$way" = clones ] || way=copies
  give 'large small' || exit 2
) 2>/dev/null
install_in_stage() {
  setting=$(setting_of "$commit")
  seed_stage
  case $? in
    0) begin_view "$layers/seed/lower" 2>/dev/null &
      confined_step "$update"
      updated=$?
      wait $!
      [ $updated != 0 ] || return 0 ;;
    2) return 1 ;;
  esac
  confined_step "$staged" || { code=$?; true >"$shelf/$inputs.failed"; exit $code; }
}
# The stores outlive the runs, so they keep no build secret.
lacks_secrets() { [ -z "$secrets" ] || ! say "$secrets" | LC_ALL=C grep -rqF -f /dev/stdin "$entry"; }
# Exits if the install fails, and fails if its result cannot be shared.
make_entry() {
  judge_install
  entry=$shelf/$inputs
  [ "$holds" != exact ] || entry=$entry-$commit
  [ "$holds$repeat" != exactyes ] && { [ "$holds" != exact ] || [ "$head" = "$commit" ]; } || return
  use held "$entry" && delete "$entry" "$entry.size" && mkdir -p "$entry" "$shelf/cache" || return
  find_way "$layers/trial" "$entry/trial" && say "$way $overlays" >"$shelf/way.$$" && mv "$shelf/way.$$" "$shelf/way" || return
  has_stage=yes
  [ ! -e "$stage_root" ] || host_step "$discard" >/dev/null 2>&1
  host_step "$create" >/dev/null && mkdir -p "$stage_root/layers/cache" &&
    ln -s "$shelf/cache" "$stage_root/layers/cache/upper" && note_paths "$stage" || return
  git_before=$(git_stamp)
  install_in_stage || return
  rm -rf "$shelf/cache.size" "$shelf/cache/npm/_logs" "$shelf/cache/cargo/credentials.toml"
  [ "$(git_stamp)" = "$git_before" ] || repeat=yes
  if ! { take_outputs "$stage" && set_named_apart large && set_named_apart small && set_named_apart rest &&
    take_home "$stage_root/home" && lacks_secrets; } || [ "$holds$repeat" = exactyes ]; then
    true >"$shelf/$inputs.own"
    echo "crew: this install is tied to its folder or holds a secret, so each worktree runs it for itself"
    delete "$entry"
    return 1
  fi
  [ "$holds" != whole ] || { [ ! -s "$entry/replaced" ] && [ -z "$repeat" ]; } || holds=warm
  # An overlay cannot write a file whose group the sandbox lacks, as a folder with the set-group-id bit gives it.
  [ ! -g "$stage" ] || chgrp -hR "$(id -g)" "$entry"
  say "$setting $entry" >"$shelf/last"
  made_from=$commit made_as=$stage_name
  printf '%s\n' "$boot" "$holds $made_from $made_as $repeat" >"$entry/almost" && mv "$entry/almost" "$entry/ready"
}
share_install() {
  open_stores && mkdir -p "$shelf" && use held "$shelf/" || return
  find_entry && return
  [ ! -f "$shelf/$inputs.own" ] && { [ "$head" = "$commit" ] || [ "$inputs" = "$(inputs_of "$commit")" ]; } || return
  [ ! -f "$installs/full" ] || host_step "$tidy" >/dev/null
  [ ! -f "$installs/full" ] && take_turn making || return
  find_entry && return
  # Those who waited for an install that failed do not wait for each other too.
  [ ! -f "$shelf/$inputs.own" ] && { [ -z "$waited" ] || [ ! -f "$shelf/$inputs.failed" ]; } || return
  rm -f "$shelf/$inputs.failed"
  is_new=yes
  make_entry
}
# The commit may have a file or a link where the base's install put something, and an agent may have left links in HOME.
fits() {
  [ ! -d "$entry/home" ] || [ -z "$(find "$home" -type l)" ] || return
  [ "$head" != "$made_from" ] || return 0
  while IFS= read -r line; do
    ! exists "$worktree/${line#* }" && ! has_link_above "${line#* }" || return
  done <"$entry/outputs"
}
# Nobody waits for it. Ending the run's processes ends the build, and the stage is removed all the same.
warm_up_later() {
  script=$(cat ./warm-up.sh)
  mkdir -p "$stage_root/home" && printf %s "$warm_up" >"$stage_root/warm-up" || return
  detach env -i PATH="$PATH" HOME="$HOME" /bin/sh -c "$script" sh "$stage_root/warm-up" "$discard" "$shelf/cache.size" "$tidy" 3>&- 4>&-
  has_stage=''
}

# Nothing tells an install's files from a person's here, so cleanup is told only of those in dependency folders without a
# layer, and of those that the shared install made too.
note_in_place() (
  [ -z "$temporary" ] && cd "$worktree" || exit 0
  [ "$1" = after ] || { list_tree before | gzip -1 >>"$control/installs"; exit; }
  set --
  for name in $dependencies; do set -- "$@" ${1:+-o} -name "$name"; done
  { find . -type d \( "$@" \) -prune -print; [ ! -f "$entry/made" ] || cat "$entry/made"; } | {
    set --
    while IFS= read -r path; do
      for marker in "$path"/.crew-shared-*; do [ -f "$marker" ] || ! exists "$path" || set -- "$@" "$path"; done
    done
    echo start//; [ $# = 0 ] || list_files "$@" ! -type d; echo after//
  } | gzip -1 >>"$control/installs"
)
run_in_place() {
  note_in_place before
  before_installing
  confined_step "$1"
  code=$?
  after_installing
  note_in_place after
  [ -z "$is_fresh" ] || true >"$layers/installed"
  exit $code
}
# In a copy that the sandbox shows in the worktree's place, so that what a person writes meanwhile is not mixed in.
run_apart() {
  entry=$apart/entry way=clones
  delete "$apart" && mkdir -p "$entry" && copy_tree "$worktree" "$apart/files" && note_paths "$apart/files" || return
  confined_step "$own" || exit
  [ "$(df -P "$apart" "$worktree" | awk 'NR > 1 { print $NF }' | uniq | wc -l)" -gt 1 ] || way=moves
  take_outputs "$apart/files" && true >"$entry/ready" || return
  before_giving && give 'large small rest' || exit
  after_giving
  exit 0
}

trap finish EXIT
trap 'exit 143' TERM INT HUP
turn='' dropping='' has_stage='' is_fresh='' is_new=''
if [ -n "$temporary" ]; then head=$(confined 'git rev-parse HEAD'); else head=$(tip_of "$ref"); fi
is_id "$head" || shares=''
{ read -r boot </proc/sys/kernel/random/boot_id || boot=$(sysctl -n kern.bootsessionuuid); } 2>/dev/null

# A temporary checkout may be installed on the base, then taken to another commit and installed again.
if [ -n "$temporary" ] && [ -f "$layers/given" ]; then
  { read -r entry <"$layers/given" && [ -n "$shares" ] && is_sound 2>/dev/null &&
    [ "$(inputs_of "$head")" = "$(inputs_of "$made_from")" ]; } || run_without_products "$in_place"
  [ "$holds" = whole ] || run_without_products "$again"
  exit 0
fi
if [ -n "$temporary" ] || [ -z "$(find "$worktree/." -cnewer "$admin/crew-state" -print -quit)" ]; then
  is_fresh=yes
  [ ! -d "$layers" ] || delete "$layers"
fi
mkdir -p "$layers/cache/upper" && true >"$layers/given" || exit

if [ -n "$is_fresh" ] && [ -n "$shares" ]; then
  machine=$(machine_stamp "$@") && inputs=$(inputs_of "$head") && share_install && fits || entry=''
  end_turn
  if [ -n "$entry" ] && [ -n "$has_stage" ] && [ -n "$warm_up" ]; then warm_up_later; fi
  [ -z "$has_stage" ] || { drop_stage & dropping=$! has_stage=''; }
fi
if [ -z "$entry" ]; then
  [ -z "$shares" ] || [ -f "$installs/full" ] || { read -r way overlays <"$shelf/way" && lend_cache installing; } 2>/dev/null
  [ -z "$is_fresh" ] || [ -n "$temporary" ] || [ -z "$can_mount" ] || run_apart
  entry=''
  run_in_place "$in_place"
fi

[ "$holds" = whole ] || [ "$head" = "$made_from" ] || repeat=yes
trees='large small'
[ "$holds" != whole ] && [ "$head" != "$made_from" ] || trees="$trees rest"
[ -n "$is_new" ] || echo "crew: using the install that was made for $(printf %.7s "$made_from"), which had the same inputs"
touch "$entry" "$shelf" && lend_cache "$repeat" && before_giving && give "$trees" && say "$entry" >"$layers/given" || exit
after_giving
[ -z "$is_new" ] || detach env -i PATH="$PATH" /bin/sh -c "$tidy" 3>&- 4>&-
[ -z "$repeat" ] || run_in_place "$again"
true >"$layers/installed"
