/* Where an array's cells lie, as OpenCL C, and the argument that carries its sizes. */
#ifndef ASH_CODEGEN_STORAGE_H
#define ASH_CODEGEN_STORAGE_H

#include "lib/codegen/named_form.h"
#include "lib/codegen/words.h"

/* Writes storage.cl, and leaves its terms for the templates that follow. */
void ash_emit_storage(ash_template *terms, const ash_named_form *array, ashlar_text *text);

typedef struct ash_sizes {
    const int64_t *extent; /* by the view's axis */
    const int64_t *origin; /* by the storage's axis */
    const int64_t *step;   /* likewise */
    uint64_t first_index;  /* of the first segment that is passed */
    int segment_shift;
    uint64_t group;      /* ash_shard_field_group() of the first segment that is passed */
    uint64_t last_group; /* ...and of the last */
} ash_sizes;

void ash_pack_sizes(ash_words *words, const ash_storage *storage, const ashlar_layout *layout,
                    const ash_sizes *sizes);

/* The view's axis that is the storage's fastest, or -1. */
int ash_row_axis(const ash_storage *storage, const ashlar_layout *layout);

/* The widest power of two, up to 16, that divides `bytes`, and the unsigned type of that size. */
size_t ash_word_bytes(size_t bytes);
const char *ash_word_name(size_t word_bytes);

#endif
