# Bash completion for bitassay. It asks the command, so it cannot fall behind it.
_bitassay() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -n '/^S[A-Za-z]*:$/,/^$/s/^  \([a-z]\+\).*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^ +(-., *)?--[a-z-]+' | grep -oE -- '--.*')
  elif [[ $3 == --tests ]]; then
    choices=$("$1" list |
      sed -n '/^Generators/q;s/^Tests in \([^ ]*\).*/\1/p;s/^  \([^ ][^ ]*\).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _bitassay bitassay
