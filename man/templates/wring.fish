# Fish completion for wring.
complete -c wring -n __fish_use_subcommand -f -a '@COMMANDS@'
complete -c wring -n '__fish_seen_subcommand_from help' -f -a '@COMMANDS@ @TOPICS@'
@FISH@
