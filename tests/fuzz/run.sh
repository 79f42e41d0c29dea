#!/bin/sh
# Runs the harnesses that build.sh put beside this script, all at once: run.sh [SECONDS]
# Logs, corpora and any input that fails stay in that folder.
set -eu
cd "$(dirname "$0")"

# seed HARNESS FORMAT...: starts a corpus with what printf makes of each format.
seed() {
    corpus=corpus-$1
    shift
    mkdir -p "$corpus"
    for format; do
        # shellcheck disable=SC2059
        printf "$format" >"$corpus/seed-$#"
        shift
    done
}

# npy VERSION LENGTH TEXT, for seed().
npy() { printf '\\223NUMPY\\%s\\0%s%-191s\\n%064d' "$1" "$2" "$3" 0; }

seed spec '5x6x7\nlinear:order=2x0x1,pitch=128' '9x9\nlinear:order=F' '48x48\nmorton+soa' \
    '9x9x9\nbrick:4x4x2,order=morton' '40x9\noverlap:16,halo=1x2' '16x16\nindexed:8+aosoa:16'
seed value 'f32x3\n1.5,-2e9,nan' 'i64\n-0x7f' 'f16\n65504' 'u8x16\n255' 'bool\n1' 'c128\n1, inf'
seed size 512K 1.5GiB '64 MB' 64x64x64 1000
seed npy "$(npy 1 '\300\0' "{'descr': '>f4', 'fortran_order': True, 'shape': (2L, 3), }")" \
    "$(npy 3 '\300\0\0\0' "{'descr': [(('t', 'a b'), '<U2', (2,)), ('', '|V3'), ('n', [('w', \
'>M8[ns]'), ('c', '>c8')], (1, 2))], 'fortran_order': False, 'shape': (0,)}")"
seed cache '\112' '\377'

started=''
for harness in fuzz-*; do
    name=${harness#fuzz-}
    XDG_CACHE_HOME=$PWD/scratch "./$harness" -max_total_time="${1:-600}" -timeout=10 \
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
