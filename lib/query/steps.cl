// What every program of a query begins with, before its steps.
#if $f64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef $real ashlar_real_t;
#if $infers

/* The factors of a dot product. */
#define ASHLAR_WIDEN(from, to) \
    $function __attribute__((overloadable)) to ashlar_widen(from value) { return value; }
ASHLAR_WIDEN(int, long) ASHLAR_WIDEN(uint, long) ASHLAR_WIDEN(long, long) ASHLAR_WIDEN(ulong, ulong)
ASHLAR_WIDEN(float, ashlar_real_t)
#if $f64
ASHLAR_WIDEN(double, double)
#endif
#endif
