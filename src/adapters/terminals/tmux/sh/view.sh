# A session has one current window for all its clients, so each run is shown through a session that holds only its
# window, and that ends with it. `-d` ends the client of a link that was cut, which may never notice by itself.
: "${session?}" "${mark?}" "${no_window?}"
window=$(tmux -u list-panes -a -F '#{window_id} #{pane_start_command}' 2>/dev/null | grep -F " $mark" | head -n 1)
window=${window%% *}
[ -n "$window" ] || exit "$no_window"
if ! tmux list-windows -t "=$session" -F '#{window_id}' 2>/dev/null | grep -qx "$window"; then
  tmux kill-session -t "=$session" 2>/dev/null
  tmux new-session -d -s "$session" -n placeholder sleep 60 \; link-window -k -s "$window" -t "=$session:^" \; \
    set-option -t "=$session:" destroy-unattached off \; set-option -t "=$session:" detach-on-destroy on \; \
    set-option -t "=$session:" status off \; set-option -t "=$session:" prefix None \; set-option -t "=$session:" mouse on || exit
fi
infocmp "$TERM" >/dev/null 2>&1 || export TERM=xterm-256color
exec tmux -u attach-session -d -t "=$session"
