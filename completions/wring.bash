# shellcheck shell=bash
# Bash completion for wring. File names come from the shell's default.
_wring() {
  local word=${COMP_WORDS[COMP_CWORD]} choices
  case ${COMP_WORDS[1]} in
    cat) choices='--list --encoding --member --raw --output --threads --block-size --memory --tmp --max-tmp --max-input --quiet' ;;
    hex) choices='--seek --length --columns --group --upper --plain --reverse --line --bad --over --encoding --member --raw --output --threads --block-size --memory --tmp --max-tmp --max-input --quiet' ;;
    scrub) choices='--drop --keep --chars --replace --repair --strays --bytes --encoding --member --raw --output --threads --block-size --memory --tmp --max-tmp --max-input --quiet' ;;
    inspect) choices='--list --delimiter --skip --text --encoding --member --raw --output --threads --block-size --memory --tmp --max-tmp --max-input --quiet' ;;
    jobs) choices='--file --set --jobs --state --read --retries --progress --cluster --work --sbatch --threads --block-size --memory --tmp --max-tmp --max-input --quiet' ;;
    task) choices='' ;;
    help) choices='' ;;
    *) choices='--file --set --to --explain --stats --stats-json --progress --threads --block-size --memory --tmp --max-tmp --max-input --quiet --cluster --work --sbatch --cluster-only --max-gather --tasks' ;;
  esac
  if [[ ${COMP_WORDS[1]} == help && $COMP_CWORD == 2 ]]; then
    choices='cat hex scrub inspect jobs task help read write where check keep drop rename add set scrub first last head tail skip sample sort summarise summarize freq describe pivot unpivot join merge append count missing distinct sum mean min max first last var std median quantile if case coalesce is_missing is_number number round abs floor ceil sqrt exp ln pow least greatest format text length upper lower trim substr concat contains starts_with ends_with split_part replace regex_replace regex_extract lpad rpad hex unhex scrub hash date datetime year month day weekday date_add date_diff date_trunc format_date row_number is_first is_last lag lead cumsum cummin cummax fill'
  elif [[ $word != -* ]]; then
    ((COMP_CWORD == 1)) || return
    choices='cat hex scrub inspect jobs task help'
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _wring wring
