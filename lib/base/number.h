/* Integer arithmetic: rounding, overflow checks and digests. */
#ifndef ASH_BASE_NUMBER_H
#define ASH_BASE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASH_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ASH_MAX(a, b) ((a) > (b) ? (a) : (b))
#define ASH_COUNT(array) (sizeof(array) / sizeof *(array))

/* The most cells or bytes in anything, which leaves room to add a few such numbers. */
#define ASH_MAX_SIZE ((uint64_t)1 << 60)

/* False, with nothing stored, if the product passes ASH_MAX_SIZE. */
static inline bool ash_multiply(uint64_t a, uint64_t b, uint64_t *product)
{
    if (b != 0 && a > ASH_MAX_SIZE / b)
        return false;
    *product = a * b;
    return true;
}

static inline uint64_t ash_round_up(uint64_t value, uint64_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

/* Both round as named for a value of either sign, and need a positive divisor. */
static inline int64_t ash_floor_divide(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}

static inline int64_t ash_ceil_divide(int64_t value, int64_t divisor)
{
    return value / divisor + (value % divisor > 0);
}

static inline int ash_floor_log2(uint64_t value)
{
    int bits = 0;
    for (int step = 32; step > 0; step /= 2)
        if (value >> (bits + step))
            bits += step;
    return bits;
}

static inline int ash_ceil_log2(uint64_t value)
{
    return value > 1 ? ash_floor_log2(value - 1) + 1 : 0;
}

#define ASH_DIGEST_START UINT64_C(0xcbf29ce484222325)

/* Continues a 64-bit FNV-1a digest. */
static inline uint64_t ash_digest(uint64_t digest, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        digest = (digest ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return digest;
}

#endif
