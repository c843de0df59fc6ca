# Runs in the sandbox. opencode stops if it cannot write in its config directory, so it gets one under `own` that shows
# what is in `user_directory`. `model_choice` is the file that names the user's last model.
: "${own?}" "${user_directory?}" "${signals?}" "${model_choice?}"
config=$own/config/opencode
rm -rf "$config" "$signals"
mkdir -p "$config" "$signals" "$own/state/opencode" && cp "$model_choice" "$own/state/opencode/model.json" || exit
for entry in "$user_directory"/*; do
  if [ -d "$entry" ]; then ln -s "$entry" "$config"; elif [ -f "$entry" ]; then cat "$entry" >"$config/${entry##*/}"; fi
done
# With any plugin, it would wait for an npm install at each launch, of a package that crew's plugin does not need.
if [ ! -e "$config/node_modules" ] && [ ! -e "$config/package.json" ]; then
  mkdir "$config/node_modules"
  echo '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}' >"$config/package-lock.json"
fi
