#!/bin/sh
# `ashlar macros` needs no device. Its text is left, with a kernel that uses it, for `.ci/run host`.
# shellcheck source=tests/tools/common.sh
. "${srcdir:?}/tests/tools/common.sh"

# program LAYOUT TYPE BOUNDARY
program() {
    set -- "$@" --shape 20x24x40 --layout "$1" --type "$2"
    file=${ASHLAR_GENERATED:-.}/macros-$1-$2-$3.cl boundary=$3
    shift 3
    ashlar macros "$@" --access update >"$file"
    ashlar macros "$@" --access read --boundary "$boundary" --name b >>"$file"
    mentions "$file" '#define b_NEAR('
    cat >>"$file" <<END
b_T corner(b_PARAM) { return b_READ(-1, -1, b_EXTENT(b_RANK - 1)); }

kernel void use(a_PARAM, b_PARAM)
{
    a_FOREACH(z, y, x) {
        if (a_INDEX(z, y, x) > (ulong)a_RUN(z, y, x))
            a_SET(z, y, x, a_GET(z, y, x) + b_NEAR(z, y, x, 1, 0, -1) + corner(b_PASS));
    }
}
END
}

program linear f32 clamp
program linear:order=F f16 wrap
program linear:pitch=64 f64 mirror
program brick:8 u8 constant:7
program brick:3x4x5,order=morton f32x3 wrap
program morton i16 mirror
program overlap:8,halo=1 u32 clamp
program indexed:4 f16x4 constant:1
