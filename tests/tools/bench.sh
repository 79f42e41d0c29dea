#!/bin/sh
# Every benchmark runs at a tiny size, checks its own result and reports a ratio.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
exits 2 "unknown case 'sprint'" ashlar bench sprint
for name in $(ashlar bench --list | cut -d ' ' -f 1); do
    echo "- $name"
    ashlar bench "$name" --small --json >results
    cat results >>all
    for key in "case\": \"$name\"" 'variant": "' 'device": "' 'baseline": "' 'ratio": [0-9]'; do
        ! grep -v "^{.*\"$key.*}$" results || fail "that line lacks $key"
    done
done
[ -s all ] || fail 'no case gave a result'
