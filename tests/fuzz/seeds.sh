# shellcheck shell=sh
# Writes the inputs that each harness starts from, into corpus-HARNESS in the current folder.

# seed HARNESS FORMAT...: starts a corpus with what printf makes of each format.
seed() {
    corpus=corpus-$1
    shift
    mkdir -p "$corpus"
    for format; do
        # shellcheck disable=SC2059
        printf -- "$format" >"$corpus/seed-$#"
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
seed source \
    '\n\nkernel void k(src_PARAM, dst_PARAM, float w) { dst_FOREACH(z, y, x) { float s = 0;
for (int i = -2; i <= 2; i++) for (uint j = 3; j > 0; j -= 1) s += src_NEAR(z, y, x, i, j * 2, -1);
dst_SET(z, y, x, w * s + src_READ(z + 1, y, x - 0x10) + src_GET(x, y, z)); } }' \
    '-DR=4 -D "AT=y, x" -UN -I .\none\n#define W (2 * R + 1)\ntypedef unsigned int count;
a_T get(a_PARAM, int y, int x) { return a_GET(AT); } // kernel \\\n void no() {}
__kernel __attribute__((vec_type_hint(int))) void one(a_PARAM, count n) { a_FOREACH(y, x) {
int i = 0; while (i < W) { if (i++ %% 2) continue; else break; } do get(a_PASS, y, x); while (--i);
printf("} \\"", '"'}'"'); return; } } /* two */ kernel void two(b_PARAM) { b_PTR(0)[1] = 1.5e-3f; }' \
    '\nk\n#define MAKE(n, a, ...) kernel void n(a##_PARAM) { a##_FOREACH(i) { __VA_ARGS__; } }
#if defined(cl_khr_fp64) && a_RANK == 1 || (1 << 3 > 7u ? !0 : ~1) / 2\n#define S(x) #x
#elif 0\n#include "more.h"\n#else\n#undef S\n#endif\n#ifndef S\n#pragma unroll 4\n#endif
MAKE(k, a, a_FIELD(m, i) += a_ITEM(v, 2, i), S(i)) MAKE(other, z)' \
    '\n\ntypedef struct { float f[19]; } site; typedef enum { A, B = 3 } mode; constant int c[2] = {0, -1};
kernel void k(a_PARAM, b_PARAM, local int *p) { const int n = 2; b_FOREACH(y, x) {
_Pragma("unroll") for (int i = 0; i != n; ++i) b_COMBINE(y, x, a_NEAR_ITEM(f, i, y, x, c[i], -c[i]));
switch (x) { case 1: goto end; } b_SET(y, x, a_SAMPLE(y / 2.f, x) + a_NEAR(y, x, 0, 1).f[0]); end:; } }'
