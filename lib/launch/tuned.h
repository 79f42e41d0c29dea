/* What tuning has picked for a kernel, as the disk cache names it, and a launch that asks for it.
 */
#ifndef ASH_LAUNCH_TUNED_H
#define ASH_LAUNCH_TUNED_H

#include "lib/launch/kernel.h"

#define ASH_TUNED_SPLIT (-1) /* as a device: several of the context's */

typedef struct ash_tuned_key {
    char text[64];
} ash_tuned_key;

ash_tuned_key ash_tuned_key_of(const char *kind, const ashlar_kernel *kernel, uint64_t digest);

uint64_t ash_tuned_binding_digest(const ashlar_context *context, int device, const char *name,
                                  const ashlar_type *type, const ashlar_shape *shape);
uint64_t ash_tuned_array_digest(const char *name, const ashlar_array *array);

/* Sums, since arguments come in any order. Values can change the best traversal, as a view's
 * direction does, so an entry is kept both for these very values and for any. */
typedef struct ash_tuned_digest {
    uint64_t arrays, values;
} ash_tuned_digest;

/* `array` and `spec` stand for the argument's own, and are NULL for a value. */
void ash_tuned_add_arg(ash_tuned_digest *sum, const ashlar_arg *arg, const ashlar_array *array,
                       const char *spec);

/* Saves a traversal, which the kernel's own launches then take at once. */
void ash_tuned_save(ashlar_kernel *kernel, ash_tuned_digest sum, const ashlar_traversal *traversal);

/* Gives the traversal for checked parameters, or zeros. With `again`, the kernel's latest answer
 * serves for a launch like the last. */
ashlar_status ash_tuned_find(ashlar_kernel *kernel, const ashlar_launch_params *params, bool again,
                             ashlar_traversal *traversal);

#endif
