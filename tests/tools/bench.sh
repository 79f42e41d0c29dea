#!/bin/sh
# Every benchmark runs at a tiny size, checks its own result and reports a ratio.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

skip_if_quick
exits 2 "unknown case 'sprint'" ashlar bench sprint
exits 2 "contains or matches 'sprint'" ashlar bench kernels --small --variant sprint
ashlar bench --list >cases
mentions cases 'stencil '
for name in $(cut -d ' ' -f 1 cases); do
    echo "- $name"
    ashlar bench "$name" --small --json >results 2>stderr || fail "$(cat stderr)"
    if [ ! -s results ]; then
        grep -q "^$name: left out, since " stderr || fail "$name gave no result"
        skip_part "$(cat stderr)"
    fi
    for key in "case\": \"$name\"" 'variant": "' 'device": "' 'baseline": "' 'ratio": [0-9]'; do
        ! grep -v "^{.*\"$key.*}$" results || fail "that line lacks $key"
    done
done

ashlar bench kernels --small --json --variant '^(lbm-item|more-inputs) brick' >results
equal "$(grep -c '"plain_ratio": [0-9].*first_seconds": [0-9]' results)" 2

ashlar bench steps --small --json --variant 'streamed|star5' >results
equal "$(grep -c '"baseline": "\(depth 1\|copy\)"' results)" 2
