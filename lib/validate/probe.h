/* Running layouts' device code on chosen cells, to compare it with the host's. */
#ifndef ASH_VALIDATE_PROBE_H
#define ASH_VALIDATE_PROBE_H

#include "lib/base/box.h"
#include "lib/layout/layout.h"

#include <ashlar/kernel.h>

/* Points to try on one layout: each is a cell's coordinates and then, if `near`, as many offsets.
 */
typedef struct ash_probe {
    const ashlar_layout *layout;
    int number; /* the layout's position among the kernel's */
    bool near;
    int64_t *points;
    size_t point_count;
} ash_probe;

typedef struct ash_point_name {
    char text[2 * sizeof(ash_formatted) + 32];
} ash_point_name;

/* "cell (1, 2)", and unless `offset` is NULL " at offset (0, -1)". */
ash_point_name ash_name_point(int rank, const int64_t *cell, const int64_t *offset);

/* One kernel for several layouts, none of them empty. */
ashlar_status ash_probe_kernel(ashlar_context *context, const ashlar_layout *const *layouts,
                               int count, ashlar_kernel **kernel);

/* Fails at the first point where the device, at either width of index_t, differs from the host. */
ashlar_status ash_probe_compare(ashlar_context *context, ashlar_kernel *kernel,
                                const ash_probe *probe);

#endif
