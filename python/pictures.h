/* The command's pictures, for notebooks. Each function writes SVG to `path`. */
#ifndef ASHLAR_PYTHON_PICTURES_H
#define ASHLAR_PYTHON_PICTURES_H

#include <ashlar.h>

ashlar_status picture_of_layout(const ashlar_layout *layout, const char *spec, const char *path);

/* `fixed_count` is how many arrays kept their layout in the search. */
ashlar_status picture_of_tuning(const ashlar_tuning *tuning, ashlar_context *context,
                                const char *kernel, size_t fixed_count, const char *path);

#endif
