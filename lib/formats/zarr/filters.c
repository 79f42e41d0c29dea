/* The filters of numcodecs, which store numbers as other numbers. They decode as NumPy computes. */
#include "lib/formats/zarr/shared.h"

#include <math.h>
#include <string.h>

/* A number in both forms: `whole` holds an integer exactly, in two's complement. */
typedef struct value {
    double real;
    uint64_t whole;
} value;

static double from_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 31 ? (fraction != 0 ? (double)NAN : (double)INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static value from_real(double real)
{
    if (real >= 0 && real < 0x1p64)
        return (value){real, (uint64_t)real};
    return (value){real, real < 0 && real >= -0x1p63 ? (uint64_t)(int64_t)real : 0};
}

static size_t place_of_byte(const zarr_number *number, size_t significance)
{
    return number->swapped == ASHF_BIG_ENDIAN ? significance : number->bytes - 1 - significance;
}

static value load(const zarr_number *number, const uint8_t *from)
{
    uint64_t bits = 0;
    bool negative = number->letter == 'i' && from[place_of_byte(number, number->bytes - 1)] >> 7;
    for (size_t i = 8; i--;)
        bits = bits << 8 | (i < number->bytes ? from[place_of_byte(number, i)] : negative * 255U);
    if (number->letter != 'f')
        return (value){negative ? (double)(int64_t)bits : (double)bits, bits};
    float single;
    double wide;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return from_real(number->bytes == 2 ? from_half(bits) : number->bytes == 4 ? single : wide);
}

static void store(const zarr_number *number, value given, uint8_t *to)
{
    uint64_t bits = number->letter == 'b' ? given.real != 0 : given.whole;
    if (number->letter == 'f' && number->bytes == 8) {
        memcpy(&bits, &given.real, sizeof bits);
    } else if (number->letter == 'f') {
        uint32_t single_bits;
        memcpy(&single_bits, &(float){(float)given.real}, sizeof single_bits);
        bits = single_bits;
    }
    for (size_t i = 0; i < number->bytes; i++)
        to[place_of_byte(number, i)] = (uint8_t)(bits >> 8 * i);
}

static ashlar_status count_numbers(const zarr_step *step, ashf_unpacking *job, size_t *count)
{
    *count = job->from_bytes / step->stored.bytes;
    if (job->from_bytes % step->stored.bytes || *count > job->to_bytes / step->plain.bytes)
        return ashf_refuse_corrupt(step->name, NULL);
    job->to_bytes = *count * step->plain.bytes;
    return ASHLAR_OK;
}

static bool is_single(const zarr_number *number)
{
    return number->letter == 'f' && number->bytes == 4;
}

static ashlar_status decode_cast(const zarr_step *step, ashf_unpacking *job)
{
    size_t count;
    ASHF_TRY(count_numbers(step, job, &count));
    for (size_t i = 0; i < count; i++)
        store(&step->plain, load(&step->stored, job->from + i * step->stored.bytes),
              job->to + i * step->plain.bytes);
    return ASHLAR_OK;
}

static ashlar_status decode_delta(const zarr_step *step, ashf_unpacking *job)
{
    size_t count;
    ASHF_TRY(count_numbers(step, job, &count));
    /* NumPy sums in the narrowest type that holds both. */
    bool single = is_single(&step->plain) && (is_single(&step->stored) || step->stored.bytes < 4);
    value sum = {-0.0};
    for (size_t i = 0; i < count; i++) {
        value change = load(&step->stored, job->from + i * step->stored.bytes);
        sum = (value){sum.real + change.real, sum.whole + change.whole};
        sum.real = single ? (float)sum.real : sum.real;
        store(&step->plain, sum, job->to + i * step->plain.bytes);
    }
    return ASHLAR_OK;
}

static ashlar_status decode_scaled(const zarr_step *step, ashf_unpacking *job)
{
    size_t count;
    ASHF_TRY(count_numbers(step, job, &count));
    for (size_t i = 0; i < count; i++) {
        double real = load(&step->stored, job->from + i * step->stored.bytes).real;
        real = is_single(&step->stored) ? (float)real / (float)step->scale + (float)step->offset
                                        : real / step->scale + step->offset;
        store(&step->plain, from_real(real), job->to + i * step->plain.bytes);
    }
    return ASHLAR_OK;
}

/* The first byte counts the bits of padding at the end. */
static ashlar_status decode_bits(const zarr_step *step, ashf_unpacking *job)
{
    if (job->from_bytes < 2 || job->from[0] > 7)
        return ashf_refuse_corrupt("packbits", NULL);
    size_t count = (job->from_bytes - 1) * 8 - job->from[0];
    if (count > step->plain_bytes)
        return ashf_refuse_long(job);
    for (size_t i = 0; i < count; i++)
        job->to[i] = job->from[1 + i / 8] >> (7 - i % 8) & 1;
    job->to_bytes = count;
    return ASHLAR_OK;
}

static bool parse_operand(json_object *dtype, zarr_number *number)
{
    const char *text = ashf_json_text(dtype);
    static const char *const names[] = {"int", "uint", "float"};
    /* In version 3 the options are as their writer spelt them, such as "int32". */
    char code[16];
    for (size_t i = 0; i < ASHF_COUNT(names); i++)
        if (strncmp(text, names[i], strlen(names[i])) == 0) {
            double bits = ashf_number_in(text + strlen(names[i]));
            snprintf(code, sizeof code, "%c%d", names[i][0],
                     bits > 0 && bits < 99 ? (int)bits / 8 : 0);
            text = code;
            break;
        }
    return ashf_zarr_parse_number(text, number) && strchr("iufb", number->letter) &&
           ashf_scalar_type(number->letter == 'f' ? ASHLAR_KIND_FLOAT : ASHLAR_KIND_UNSIGNED,
                            number->bytes);
}

static bool is_half(const zarr_number *number)
{
    return number->letter == 'f' && number->bytes == 2;
}

ashlar_status ashf_zarr_prepare_filter(const char *name, json_object *options, zarr_step *step)
{
    static const struct {
        const char *name;
        zarr_decoder *decode;
        const char *plain_key;
        const char *stored_key;
    } filters[] = {{"delta", decode_delta, "dtype", "astype"},
                   {"fixedscaleoffset", decode_scaled, "dtype", "astype"},
                   {"quantize", decode_cast, "dtype", "astype"},
                   {"astype", decode_cast, "decode_dtype", "encode_dtype"}};
    if (strcmp(name, "packbits") == 0) {
        step->decode = decode_bits;
        step->stored_bytes = 1 + (step->plain_bytes + 7) / 8;
    }
    for (size_t i = 0; i < ASHF_COUNT(filters); i++) {
        if (strcmp(name, filters[i].name) != 0)
            continue;
        json_object *plain = ashf_json_get(options, filters[i].plain_key);
        json_object *stored = ashf_json_get(options, filters[i].stored_key);
        step->name = filters[i].name;
        step->decode = filters[i].decode;
        step->scale = ashf_json_number(ashf_json_get(options, "scale"));
        step->offset = ashf_json_number(ashf_json_get(options, "offset"));
        if (!parse_operand(plain, &step->plain) ||
            !parse_operand(stored ? stored : plain, &step->stored) || is_half(&step->plain) ||
            (step->decode == decode_scaled && (step->scale == 0 || is_half(&step->stored))))
            return ASHF_BAD_FILE("its filter '%s' is not supported with the options %.200s", name,
                                 ashf_json_show(options));
        step->stored_bytes = step->plain_bytes / step->plain.bytes * step->stored.bytes;
    }
    return ASHLAR_OK;
}
