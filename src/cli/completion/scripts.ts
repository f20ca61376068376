// Each script only asks rigctl, so it never goes stale. An answer is one `word<tab>description` a line, and no
// answer means file names.

const bash = `_rigctl() {
  local line=\${COMP_LINE:0:COMP_POINT} word rest
  # Bash splits words at = : and @, and replaces only the last part.
  local kept=\${line##* }
  kept=\${kept%"$2"}
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    COMPREPLY+=("\${word#"$kept"}")
  done < <(rigctl completion bash --line="$line" 2>/dev/null)
  if [[ \${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2>/dev/null; fi
}
complete -o default -F _rigctl rigctl`;

const zsh = `#compdef rigctl
_rigctl() {
  local word description
  local -a whole keys
  while IFS=$'\\t' read -r word description; do
    if [[ $word == *= ]]; then keys+=("$word:$description"); else whole+=("\${word//:/\\\\:}:$description"); fi
  done < <(rigctl completion zsh --line="\${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)
  if (( $#whole + $#keys )); then
    _describe rigctl whole -- keys -S ''
  else
    compset -P '*=@'
    _files
  fi
}
if [[ $funcstack[1] == _rigctl ]]; then _rigctl "$@"; else compdef _rigctl rigctl; fi`;

const fish = `function __rigctl_complete
    set -l found (rigctl completion fish --line=(commandline -cp | string join ' ') 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path (commandline -ct)
    end
end
complete -c rigctl -f -a '(__rigctl_complete)'`;

export const SCRIPTS = { bash, zsh, fish };

export type Shell = keyof typeof SCRIPTS;
