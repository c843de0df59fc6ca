# Runs the script, then keeps the screen and swallows input. It takes the place of the user's shell, so that no
# message can ever be typed at an unconfined prompt, and its file exists only until the script ends.
: "${script?}"

trap : INT QUIT HUP TERM
/bin/sh "$script"
rm -f "$0"
trap '' INT QUIT
exec cat >/dev/null
