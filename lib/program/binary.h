/* A program's binary: its kernels' parameters and the driver's code, as the disk cache keeps them.
 * Drivers tell of parameters only when they build from source.
 *
 * A binary is a run of texts, each ended by a zero. A kernel is its name, then three texts for
 * each parameter (name, type, and a letter for its space), then an empty text. One more empty
 * text follows the last kernel, and the rest is the driver's code.
 */
#ifndef ASH_PROGRAM_BINARY_H
#define ASH_PROGRAM_BINARY_H

#include "lib/base/text.h"
#include "lib/device/opencl.h"

/* A kernel's parameter, as clGetKernelArgInfo told it when the source was built. */
typedef struct ash_parameter {
    char *name;
    char *type_name;
    cl_kernel_arg_address_qualifier space;
    _Atomic uint64_t meaning; /* of `type_name`, once lib/launch/value_type.c has learnt it */
} ash_parameter;

typedef struct ash_signature {
    const char *name;
    cl_uint parameter_count;
    ash_parameter *parameters;
} ash_signature;

/* Its texts and code point into the bytes that were parsed. */
typedef struct ash_binary {
    ash_signature *kernels;
    size_t kernel_count;
    ash_parameter *parameters;
    const unsigned char *code;
    size_t code_bytes;
} ash_binary;

/* Appends the binary of a program that was built from source, up to the driver's code. */
ashlar_status ash_binary_describe(cl_program program, ashlar_text *binary);

/* Takes any bytes; what is malformed is ASHLAR_ERROR_FILE. Clear the binary also after that. */
ashlar_status ash_binary_parse(char *data, size_t bytes, ash_binary *binary);
void ash_binary_clear(ash_binary *binary);

/* A kernel's or parameter's name as the source has it. PoCL's headers rename every identifier that
 * is also a built-in function's, such as `step` or `length`. */
const char *ash_source_name(const char *reported);

#endif
