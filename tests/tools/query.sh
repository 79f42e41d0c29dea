#!/bin/sh
# `ashlar query`, on rows whose results are worked out by hand and on a scan against NumPy.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

query() { ashlar query --in a=row.raw --shape 2x3 --type u8 "$@"; }

# prints EXPECTED OPTION...
prints() {
    expected=$1
    shift
    query "$@" >output
    equal "$(xargs <output)" "$expected"
}

# near NUMBER EXPECTED
near() {
    awk -v a="$1" -v b="$2" 'BEGIN { exit !(a > b - 1e-9 * b && a < b + 1e-9 * b) }' ||
        fail "got '$1', expected $2"
}

each_aggregate_prints_one_number() {
    for pair in count:6 sum:420 min:10 max:160 argmin:1 argmax:2 MEAN:70; do
        prints "${pair#*:}" --aggregate "${pair%:*}"
    done
    near "$(query --aggregate var)" 4200
    near "$(query --aggregate std)" 64.8074069840786
}

aggregates_run_along_axes() {
    prints '40 40 160' --aggregate max --axis 0
    prints '1 0' --aggregate argmin --axis -1
    prints 420 --aggregate sum --axis 1,0
    query --aggregate max --axis 0 -o out.raw
    equal "$(numbers out.raw)" '40 40 160'
    exits 2 'its axes are 0 to 1' query --aggregate max --axis 2
    exits 2 'names an axis again' query --aggregate max --axis 1,-1
    exits 2 'expected numbers of axes' query --aggregate max --axis 0,
    exits 2 'needs an --aggregate' query --axis 0
}

a_histogram_prints_one_count_a_line() {
    prints '2 2 0' --aggregate histogram --bins 3 --range -10,110
    prints '4 0 2' --aggregate histogram --bins 3
    exits 2 'expected two numbers' query --aggregate histogram --range 5
    exits 2 'need --aggregate histogram' query --aggregate sum --bins 5
}

streaming_reports_its_traffic() {
    head -c 60000 /dev/zero >zeros.raw
    ashlar query --in a=zeros.raw --shape 20000x3 --type u8 --aggregate max --axis 0 --budget 32K \
        --verbose >output 2>report
    equal "$(xargs <output)" '0 0 0'
    grep -Eqx 'tiles [1-9][0-9]*, uploaded 60000 bytes, downloaded [03] bytes' report ||
        fail "$(cat report)"
    bytes 7 >k.raw
    ashlar query --in a=zeros.raw --in k=k.raw --shape a=20000x3 --shape k=1 --type u8 --budget 32K \
        --select '(uchar)(a + k)' -o sevens.raw
    tr '\0' '\7' <zeros.raw | cmp - sevens.raw
}

steps_apply_in_the_order_given() {
    prints '161 161' --where 'it > 40' --select 'it + 1'
    prints '41 161 41 161' --select 'it + 1' --where 'it > 40'
    prints 0 --where 'it > 200' --aggregate count
    prints nan --where 'it > 200' --aggregate mean
}

inputs_and_values_bind_by_name() {
    bytes 1 2 3 4 5 6 >other.raw
    query --in b=other.raw --layout b=morton --arg k=u8:2 --select '(uchar)(a - k * b + c0)' -o out.raw
    equal "$(numbers out.raw)" '38 6 154 3 31 149'
}

numbers_print_in_full_and_no_longer() {
    prints '0.1 1e+30 -inf' --where 'index == 0' --select '(float3)(0.1f, 1e30f, -INFINITY)'
    prints 18446744073709551615 --select ULONG_MAX --aggregate max
    prints -9007199254740993 --select -9007199254740993L --aggregate min
}

wrong_queries_are_refused() {
    exits 2 'needs --in' ashlar query --aggregate sum
    exits 2 'expected count' query --aggregate median
    exits 2 'only one aggregate' query --aggregate min --aggregate max
    exits 2 'cannot go with -o' query --aggregate min -o never.npy
    exits 2 'did you mean --output' query --out dst=never.npy
    exits 2 3x2 query --in b=row.raw --shape b=3x2 --aggregate sum
    exits 1 nowhere query --select 'it + nowhere' -o never.npy
    [ ! -e never.npy ] || fail 'a failed query left an output'
}

a_result_that_passes_the_budget_is_streamed() {
    head -c 60000 /dev/urandom >noise.raw
    set -- query --in a=noise.raw --shape 60000 --type u8 --select '(long)it'
    ashlar "$@" -o whole.npy
    ashlar "$@" -o streamed.npy --budget 256K
    cmp whole.npy streamed.npy
    ashlar "$@" -o sparse.npy --budget 100K --layout indexed:8
    cmp whole.npy sparse.npy
}

# With v = a[a > 500], NumPy gives these for v.size, v.mean() and v.std().
a_scan_agrees_with_numpy_in_every_layout() {
    if [ -z "${ASHLAR_DATA:-}" ]; then
        skip_part 'ASHLAR_DATA names no folder of scans'
        return
    fi
    device=${ASHLAR_DEVICE:-0}
    for option in --layout=linear --layout=linear:order=F --layout=morton --layout=brick:8 \
        --layout=overlap:16,halo=1 --layout=indexed:8 --budget=2M "--device=$device,$device"; do
        set -- query --in "a=$ASHLAR_DATA/stent.npy" --where 'it > 500' "$option" --aggregate
        equal "$(ashlar "$@" count)" 22207
        near "$(ashlar "$@" mean)" 888.1560769126852
        near "$(ashlar "$@" std)" 341.6246469815816
    done
}

bytes 40 10 160 10 40 160 >row.raw
behaviours each_aggregate_prints_one_number aggregates_run_along_axes \
    a_histogram_prints_one_count_a_line streaming_reports_its_traffic steps_apply_in_the_order_given \
    inputs_and_values_bind_by_name numbers_print_in_full_and_no_longer wrong_queries_are_refused \
    a_result_that_passes_the_budget_is_streamed
# It is thorough, so any excluded tag leaves it out.
[ -n "${CK_EXCLUDE_TAGS:-}" ] || behaviours a_scan_agrees_with_numpy_in_every_layout
