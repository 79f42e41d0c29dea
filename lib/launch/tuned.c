/* Naming, saving and finding what tuning has picked. */
#include "lib/launch/tuned.h"

#include "lib/array/array.h"
#include "lib/base/number.h"
#include "lib/launch/args.h"
#include "lib/program/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t add_text(uint64_t digest, const char *text)
{
    return ash_digest(digest, text, strlen(text) + 1);
}

/* Not by the kernel's own digest, which changes with the spelling of its path. */
ash_tuned_key ash_tuned_key_of(const char *kind, const ashlar_kernel *kernel, uint64_t digest)
{
    ash_tuned_key made;
    snprintf(made.text, sizeof made.text, "tuned-%s-%016" PRIx64 "-%016" PRIx64, kind,
             kernel->code_digest, digest);
    return made;
}

uint64_t ash_tuned_binding_digest(const ashlar_context *context, int device, const char *name,
                                  const ashlar_type *type, const ashlar_shape *shape)
{
    uint64_t digest = add_text(ASH_DIGEST_START, name);
    for (int i = 0; i < context->device_count; i++)
        if (device == ASH_TUNED_SPLIT || device == i)
            digest = add_text(add_text(digest, context->devices[i].info.name),
                              context->devices[i].info.driver);
    digest = ash_digest(digest, &type->digest, sizeof type->digest);
    return ash_digest(digest, shape->extent, (size_t)shape->rank * sizeof *shape->extent);
}

uint64_t ash_tuned_array_digest(const char *name, const ashlar_array *array)
{
    const ash_store *store = array->part.store;
    int device = store->shard_count == 1 ? store->shards[0].device->index : ASH_TUNED_SPLIT;
    return ash_tuned_binding_digest(store->context, device, name, store->type,
                                    &array->part.view.shape);
}

void ash_tuned_add_arg(ash_tuned_digest *sum, const ashlar_arg *arg, const ashlar_array *array,
                       const char *spec)
{
    if (array)
        sum->arrays += add_text(ash_tuned_array_digest(arg->name, array) + arg->boundary, spec);
    else if (arg->type && arg->value)
        sum->values +=
            ash_digest(add_text(ASH_DIGEST_START, arg->name), arg->value, arg->type->size_bytes);
}

static bool read_traversal(const ashlar_kernel *kernel, uint64_t digest,
                           ashlar_traversal *traversal)
{
    void *entry = NULL;
    size_t bytes = 0;
    if (!ash_cache_read(ash_tuned_key_of("traversal", kernel, digest).text, &entry, &bytes))
        return false;
    if (bytes == sizeof *traversal)
        memcpy(traversal, entry, bytes);
    free(entry);
    return bytes == sizeof *traversal;
}

void ash_tuned_save(ashlar_kernel *kernel, ash_tuned_digest sum, const ashlar_traversal *traversal)
{
    const uint64_t digests[] = {sum.arrays, sum.arrays + sum.values};
    for (size_t i = 0; i < ASH_COUNT(digests); i++)
        ash_cache_write(kernel->context, ash_tuned_key_of("traversal", kernel, digests[i]).text,
                        traversal, sizeof *traversal);
    pthread_mutex_lock(&kernel->lock);
    kernel->tuned_for = 0;
    pthread_mutex_unlock(&kernel->lock);
}

ashlar_status ash_tuned_find(ashlar_kernel *kernel, const ashlar_launch_params *params, bool again,
                             ashlar_traversal *traversal)
{
    ash_tuned_digest sum = {0};
    for (size_t i = 0; i < params->arg_count; i++) {
        ashlar_arg arg;
        ASH_NEED(params->args);
        ASH_TRY(ash_arg_read(kernel, params->args, i, &arg));
        ASH_TRY(ash_check_identifier(arg.name, "an argument"));
        ash_tuned_add_arg(&sum, &arg, arg.array,
                          arg.array ? arg.array->part.store->layout->spec : NULL);
    }
    pthread_mutex_lock(&kernel->lock);
    if ((!again || kernel->tuned_for != sum.arrays + sum.values) &&
        !read_traversal(kernel, sum.arrays + sum.values, &kernel->tuned) &&
        !read_traversal(kernel, sum.arrays, &kernel->tuned))
        kernel->tuned = (ashlar_traversal){0};
    kernel->tuned_for = sum.arrays + sum.values;
    *traversal = kernel->tuned;
    pthread_mutex_unlock(&kernel->lock);
    return ASHLAR_OK;
}
