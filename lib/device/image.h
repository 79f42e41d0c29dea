/* A program's image: its kernels' parameters and its binary, as the disk cache keeps them.
 * Drivers tell of parameters only when they build from source.
 *
 * An image is a run of texts, each ended by a zero. A kernel is its name, then three texts for
 * each parameter (name, type, and a letter for its space), then an empty text. One more empty
 * text follows the last kernel, and the rest is the binary.
 */
#ifndef ASH_DEVICE_IMAGE_H
#define ASH_DEVICE_IMAGE_H

#include "lib/device/program.h"

typedef struct ash_signature {
    const char *name;
    cl_uint parameter_count;
    ash_parameter *parameters;
} ash_signature;

/* Its texts and binary point into the bytes that were parsed. */
typedef struct ash_image {
    ash_signature *kernels;
    size_t kernel_count;
    ash_parameter *parameters;
    const unsigned char *binary;
    size_t binary_bytes;
} ash_image;

/* Appends the image of a program that was built from source, up to the binary. */
ashlar_status ash_image_describe(cl_program program, ashlar_text *image);

/* Takes any bytes; what is malformed is ASHLAR_ERROR_FILE. Clear the image also after that. */
ashlar_status ash_image_parse(char *data, size_t bytes, ash_image *image);
void ash_image_clear(ash_image *image);

/* A kernel's or parameter's name as the source has it. PoCL's headers rename every identifier that
 * is also a built-in function's, such as `step` or `length`. */
const char *ash_source_name(const char *reported);

#endif
