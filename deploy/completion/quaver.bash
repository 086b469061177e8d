# The program knows its own options. Where it offers nothing, the shell offers files.
_quaver() {
  local word words=()
  # Bash makes three words of --format=wav, and replaces only the last.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || words+=("$word"); done
  [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && words+=("") || words+=("${COMP_WORDS[COMP_CWORD]}")
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${words[@]}" 2>/dev/null | cut -f 1)
}
complete -o default -F _quaver quaver
