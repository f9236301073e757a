# shellcheck shell=bash
# Bash completion for wring. File names come from the shell's default.
_wring() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  case ${COMP_WORDS[1]} in
@CASES@
  esac
  if [[ ${COMP_WORDS[1]} == help && $COMP_CWORD == 2 ]]; then
    choices='@COMMANDS@ @TOPICS@'
  elif [[ $word != -* ]]; then
    ((COMP_CWORD == 1)) || return
    choices='@COMMANDS@'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _wring wring
