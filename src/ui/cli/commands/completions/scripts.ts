/**
 * Each script hands the words typed so far to `crew completions <shell> --answer`, so it never goes out of date.
 * The answer is a line for each candidate, or the one line FILES. No script evaluates any of it.
 */
export const FILES = ":files";

export const SCRIPTS = {
  bash: `# Completions for crew. In ~/.bashrc: eval "$(crew completions bash)"
_crew() {
  local line
  COMPREPLY=()
  while IFS= read -r line; do
    if [ "$line" = ${FILES} ]; then compopt -o default 2>/dev/null; else COMPREPLY+=("$line"); fi
  done <<<"$(printf '%s\\0' "\${COMP_WORDS[@]:0:COMP_CWORD+1}" | command crew completions bash --answer 2>/dev/null)"
  [ -n "\${COMPREPLY[0]}" ] || COMPREPLY=()
}
complete -F _crew crew`,

  zsh: `#compdef crew
# In ~/.zshrc, after compinit: eval "$(crew completions zsh)"
_crew() {
  local -a found
  found=(\${(f)"$(printf '%s\\0' "\${(@)words[1,CURRENT-1]}" "$PREFIX" | command crew completions zsh --answer 2>/dev/null)"})
  compset -P '--[^=]#='
  if [[ $found[1] == ${FILES} ]]; then _files; else _describe crew found -M 'm:{a-zA-Z}={A-Za-z}'; fi
}
if [[ $funcstack[1] == _crew ]]; then _crew "$@"; else compdef _crew crew; fi`,

  fish: `# Completions for crew. Save as ~/.config/fish/completions/crew.fish
function __crew_complete
    set -l current (commandline -ct)
    set -l found (printf '%s\\0' (commandline -opc) "$current" | command crew completions fish --answer 2>/dev/null)
    if test "$found[1]" = ${FILES}
        __fish_complete_path "$current"
    else
        set -l option (string match -r -- '^--[^=]*=' "$current")
        string join -- \\n "$option"$found
    end
end
complete -c crew -e
complete -c crew -f -a '(__crew_complete)'`,
};

export type Shell = keyof typeof SCRIPTS;
