// Finds the type that the steps end with. pipeline.c reads the codes.
#if !$kernel
#define ASHLAR_CODE(type, code) \
    $function __attribute__((overloadable)) int ashlar_code(type value) { return code; }
#define ASHLAR_CODES(type, kind) \
    ASHLAR_CODE(type, kind << 16 | sizeof(type) << 8 | 1) \
    ASHLAR_CODE(type##2, kind << 16 | sizeof(type) << 8 | 2) \
    ASHLAR_CODE(type##3, kind << 16 | sizeof(type) << 8 | 3) \
    ASHLAR_CODE(type##4, kind << 16 | sizeof(type) << 8 | 4) \
    ASHLAR_CODE(type##8, kind << 16 | sizeof(type) << 8 | 8) \
    ASHLAR_CODE(type##16, kind << 16 | sizeof(type) << 8 | 16)
ASHLAR_CODES(char, 0) ASHLAR_CODES(short, 0) ASHLAR_CODES(int, 0) ASHLAR_CODES(long, 0)
ASHLAR_CODES(uchar, 1) ASHLAR_CODES(ushort, 1) ASHLAR_CODES(uint, 1) ASHLAR_CODES(ulong, 1)
ASHLAR_CODES(float, 2) ASHLAR_CODE(bool, 3 << 16 | 1 << 8 | 1)
#if $f64
ASHLAR_CODES(double, 2)
#endif
$struct_codes
#else

kernel void ashlar_probe(global int *code)
{
    int found;
    ashlar_evaluate($zeros&found);
    *code = found;
}
#endif
