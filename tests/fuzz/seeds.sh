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

# zarr3 TYPE FILL CODECS [MORE], for seed(): the metadata of 5x3 cells.
zarr3() {
    printf '{"zarr_format":3,"node_type":"array","shape":[5,3],"data_type":%s,"fill_value":%s,' "$1" "$2"
    printf '"chunk_grid":{"name":"regular","configuration":{"chunk_shape":[2,2]}},"codecs":[%s],' "$3"
    printf '"chunk_key_encoding":{"name":"default","configuration":{"separator":"."}}%s}' "${4:-}"
}
zero='\0\0\0\0\0\0\0'
seed zarr "$(zarr3 '"uint16"' 7 '{"name":"transpose","configuration":{"order":[1,0]}},{"name":"bytes",'\
'"configuration":{"endian":"big"}}' ',"dimension_names":["y",null]')"'\n{"ome":{"multiscales":[{"axes":'\
'[{"name":"y","unit":"um"},"x"],"datasets":[{"path":"0","coordinateTransformations":[{"type":"scale",'\
'"scale":[0.5,2]},{"type":"translation","translation":[1,-1e3]}]}]}]}}\nabcdefgh' \
    "$(zarr3 '"complex64"' '["NaN","0x3f800000"]' '{"name":"sharding_indexed","configuration":{'\
'"chunk_shape":[1,2],"codecs":["bytes"],"index_codecs":["bytes"],"index_location":"start"}}')\n{}\n\
\40$zero\20$zero\60$zero\20${zero}abcdef0123456789abcdef0123456789" \
    "$(zarr3 '{"name":"struct","configuration":{"fields":[{"name":"a","data_type":"float16"},{"name":'\
'"s","data_type":{"name":"raw_bytes","configuration":{"length_bytes":1}}}]}}' '{"a":1.5,"s":"AQ=="}' \
        '"bytes","zstd"' ',"attributes":{"ashlar_geometry":{"axes":[{"name":"y","spacing":2,'\
'"direction":[0,1,0]},{"unit":"mm","offset":3}],"space":"RAS","origin":[1,2,3]}}')"\
'\n{}\n\50\265\57\375\40\14\141\0\0abcdefghijkl' \
    '{"zarr_format":2,"shape":[5,3],"chunks":[2,1],"order":"F","fill_value":"AAECAwQFBgc=","dtype":'\
'[["a",">i2",[2]],["","|V1"],["n",[["t","|S3"]]]],"compressor":{"id":"lz4"},"filters":[{"id":'\
'"shuffle","elementsize":8}]}\n{}\n\20\0\0\0\360\0010123456789abcdef' \
    '{"zarr_format":2,"shape":[5,3],"chunks":[2,2],"order":"C","fill_value":-1e3,"dtype":"<f8",'\
'"compressor":null,"filters":[{"id":"fixedscaleoffset","scale":10,"offset":1,"dtype":"<f8","astype":'\
'">i4"},{"id":"delta","dtype":">i4","astype":"|i1"}]}\n{}\nabcd'
seed tiff '{"shape": [2, 1, 3, 4, 5]}' 'shape=(6, 4, 5).' 'ImageJ=1\nimages=6\n.' \
    'ImageJ=1\nchannels=2\nslices=3\nframes=1\norder=zct\nunit=um\nspacing=2\nfinterval=1\nxorigin=5' \
    '<OME UUID="u"><Image><Pixels DimensionOrder="XYZCT" SizeX="5" SizeY="4" SizeZ="3" SizeC="2"
SizeT="1" PhysicalSizeX="0.5" PhysicalSizeXUnit="nm"><Channel SamplesPerPixel="1"/><TiffData IFD="3"
PlaneCount="3"><UUID FileName="b.tif">u</UUID></TiffData><TiffData FirstC="1" NumPlanes="3"/></Pixels>
<AnnotationRef ID="m"/></Image><S><X ID="m" Namespace="modulo"><V><M><ModuloAlongZ Start="0" End="2"
Step="1"/><ModuloAlongC><Label/><Label/></ModuloAlongC></M></V></X></S></OME>'

# zeros COUNT, for seed().
zeros() { printf "%0${1}d" 0 | sed 's/0/\\0/g'; }
seed volume \
    'NRRD0004\ntype: short\ndimension: 2\nsizes: 2 2\nendian: big\nencoding: raw\nbyte skip: -1
space: LPST\nspace directions: (1,0,0,0) (0,0,0,2)\nspace origin: (1,2,3,4)
space units: "mm" "mm" "mm" "s"\nkinds: domain time\nkey:=value\n\n0123456789' \
    'NRRD0005\r\n# note\r\ntype: uint64\r\ndimension: 1\r\nsizes: 3\r\nencoding: text\r\nline skip: 1\r
spacings: 0.5\r\naxis mins: -1\r\ncenters: cell\r\nunits: "um"\r\nlabels: "x"\r\n\r\nskip\r\n1 2e3, 4' \
    'NRRD0001\ntype: uchar\ndimension: 1\nsizes: 2\nencoding: hex\n\n0a ff' \
    "\\134\\1$(zeros 38)\\2\\0\\2\\0\\3\\0$(zeros 24)\\2\\0\\10\\0$(zeros 38)\\0\\0\\0\\100$(zeros 136)\
\\1\\0$(zeros 90)n+1\\0\\0\\0\\0\\0abcdef"
