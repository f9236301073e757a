# shellcheck shell=bash
# Helpers that every transcript can call.

# records N [KEYS]: a header and N records of id,key,amount,text. The ids count from 1, the keys (100 by
# default) come scattered, and every fifth text needs quotes, for a comma, a quote and a line break.
records() {
  awk -v count="$1" -v keys="${2:-100}" 'BEGIN {
    print "id,key,amount,text"
    for (id = 1; id <= count; id++) {
      text = id % 5 ? "item " id : "\"item " id ", 3\"\" wide\nsecond line\""
      printf "%d,k%d,%d.%02d,%s\n", id, id * 104729 % keys, id * 31 % 500, id * 7 % 100, text
    }
  }'
}

# peak_under MEGABYTES COMMAND...: runs the command, and fails if its resident memory passed the limit.
# Sanitizers need memory of their own, so setting SANITIZED lifts the limit.
peak_under() {
  local report peak
  report=$(mktemp)
  env time --quiet --format %M --output "$report" "${@:2}" || return
  peak=$(<"$report")
  rm "$report"
  if [[ -z ${SANITIZED-} ]] && ((peak > $1 * 1024)); then
    echo "the peak was $((peak / 1024)) MB" >&2
    return 1
  fi
}

# eventually COMMAND...: repeats the command until it succeeds, for up to 20 seconds.
eventually() {
  local deadline=$((SECONDS + 20))
  until "$@"; do
    ((SECONDS < deadline)) || return
    sleep 0.02
  done
}

# gate_tasks: Slurm jobs submitted from now on first run gate/script. That writes its own process id and its
# parent's to gate/NODE.JOB, and waits for gate/open. waiting_tasks N tests whether N have got that far.
gate_tasks() {
  mkdir gate
  cat >gate/script <<'END'
echo $$ $PPID >gate/new.$$ && mv gate/new.$$ gate/$SLURMD_NODENAME.$SLURM_JOB_ID
until test -e gate/open; do sleep 0.05; done
END
  cat >gate/sbatch <<END
#!/bin/bash
exec $(command -v sbatch) "\${@:1:\$#-1}" ". gate/script; \${!#}"
END
  chmod +x gate/sbatch
  PATH=$PWD/gate:$PATH
}

waiting_tasks() { (($(find gate -name 'n[12].*' | wc -l) >= $1)); }
