#!/bin/sh
# The comparison with a released interface takes additions, and nothing else.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

cat >released <<END
libtool version 0:0:0
constant ASHLAR_ONE 1
function void ashlar_call(int count)
struct fixed has size 16
struct fixed: char tag at 8
struct fixed: double mass at 0
struct params has size 16
struct params: int count at 8
struct params: size_t struct_size at 0
symbol ashlar_call
END

# compare SCRIPT [LINE...]: of the release with what sed makes of it, and some more lines.
compare() {
    { sed "$1" released && shift && printf '%s\n' "$@"; } >today
    awk -f "$top/tests/release/additions.awk" released today >&2
}

compare 's/0:0:0/1:0:1/; s/params has size 16/params has size 24/' 'constant ASHLAR_TWO 2' \
    'struct params: int more at 16' 'struct new has size 4' 'struct new: int a at 0' 'symbol other'

exits 1 'changed: symbol ashlar_call' compare '/^symbol/d'
exits 1 'changed: constant ASHLAR_ONE 1' compare 's/ONE 1/ONE 2/'
exits 1 'changed: function' compare 's/(int/(long/'
exits 1 'changed: struct params: int count' compare 's/count at 8/count at 12/'
exits 1 'before the former end' compare '' 'struct params: int more at 12'
exits 1 'cannot grow' compare '' 'struct fixed: int more at 12'
exits 1 'fixed had size 16, and has 24' compare 's/fixed has size 16/fixed has size 24/'
exits 1 'params had size 16, and has 12' compare 's/params has size 16/params has size 12/'
exits 1 'soname' compare 's/0:0:0/1:0:0/'
