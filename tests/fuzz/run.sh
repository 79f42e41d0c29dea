#!/bin/sh
# Runs the harnesses that build.sh put beside this script, all at once:
#     run.sh [SECONDS [HARNESS...]]
# Logs, corpora and any input that fails stay in that folder.
set -eu
cd "$(dirname "$0")"
# shellcheck source=tests/fuzz/seeds.sh
. ./seeds.sh

seconds=${1:-600}
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- fuzz-*

started=''
for harness; do
    name=${harness#fuzz-}
    XDG_CACHE_HOME=$PWD/scratch "./fuzz-$name" -max_total_time="$seconds" -timeout=60 \
        -artifact_prefix="failed-$name-" "corpus-$name" >"log-$name" 2>&1 &
    started="$started $name:$!"
done

status=0
for job in $started; do
    lines=1
    wait "${job#*:}" || status=1 lines=40
    echo "${job%:*}: $(tail -n $lines "log-${job%:*}")"
done
exit $status
