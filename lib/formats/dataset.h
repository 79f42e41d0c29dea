/* Datasets from the inside. */
#ifndef ASH_FORMATS_DATASET_H
#define ASH_FORMATS_DATASET_H

#include "lib/formats/recognise.h"

#include <locale.h>
#include <stdatomic.h>

/* Its `cells` own it, so that it lasts as long as any array over it. The handle owns `store`. */
struct ashlar_dataset {
    ashf_location where;
    ashf_array array;
    ashlar_store *cells; /* as the format has them */
    ashlar_store *store; /* as the caller sees them: `cells`, or a store that owns those */
    const char *map_path;
    void *output; /* of a draft */
    void (*release_output)(void *output);
    atomic_bool committed;
    char path[]; /* as it was given */
};

/* Copies the struct of any release into ours. NULL gives the defaults. */
ashlar_status ashf_read_params(const ashlar_dataset_params *given, ashlar_dataset_params *params);

/* Makes `cells` and `store` of the format's table. */
ashlar_status ashf_dataset_attach(ashlar_dataset *self, const ashlar_type *type);

/* Runs `make` with the C locale's numbers, and gives the dataset or cleans up. */
ashlar_status ashf_dataset_make(const char *path, const ashlar_dataset_params *params,
                                ashlar_status (*make)(ashlar_dataset *self,
                                                      const ashlar_dataset_params *params),
                                ashlar_dataset **dataset);

/* Puts the path before the message of a failure. */
ashlar_status ashf_name_failure(ashlar_status status, const char *path);

/* Files spell numbers in one way, whatever the caller's locale. Both are for this thread alone. */
ashlar_status ashf_enter_c_locale(locale_t *former);
void ashf_leave_c_locale(locale_t former);

bool ashf_same_shape(const ashlar_shape *a, const ashlar_shape *b);

static inline ashlar_store_params ashf_table_of(ashlar_store *store)
{
    ashlar_store_params table = {sizeof table};
    ashlar_store_describe(store, &table);
    return table;
}

#endif
