/* Remembering what tuning picked, across processes. */
#include "lib/tune/picks.h"

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/launch/kernel.h"
#include "lib/program/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPLIT (-1) /* as a device: several of the context's */

typedef struct key {
    char text[64];
} key;

static uint64_t add_text(uint64_t digest, const char *text)
{
    return ash_digest(digest, text, strlen(text) + 1);
}

/* Not by the kernel's own digest, which changes with the spelling of its path. */
static key key_of(const char *kind, const ashlar_kernel *kernel, uint64_t digest)
{
    key made;
    snprintf(made.text, sizeof made.text, "tuned-%s-%016" PRIx64 "-%016" PRIx64, kind,
             kernel->code_digest, digest);
    return made;
}

static uint64_t binding_digest(const ashlar_context *context, int device, const char *name,
                               const ashlar_type *type, const ashlar_shape *shape)
{
    uint64_t digest = add_text(ASH_DIGEST_START, name);
    for (int i = 0; i < context->device_count; i++)
        if (device == SPLIT || device == i)
            digest = add_text(add_text(digest, context->devices[i].info.name),
                              context->devices[i].info.driver);
    digest = ash_digest(digest, &type->digest, sizeof type->digest);
    return ash_digest(digest, shape->extent, (size_t)shape->rank * sizeof *shape->extent);
}

static uint64_t array_digest(const char *name, const ashlar_array *array)
{
    const ash_store *store = array->part.store;
    int device = store->shard_count == 1 ? store->shards[0].device->index : SPLIT;
    return binding_digest(store->context, device, name, store->type, &array->part.view.shape);
}

/* Sums, since arguments come in any order. Values can change the best traversal, as a view's
 * direction does, so an entry is kept both for these very values and for any. */
typedef struct launch_digest {
    uint64_t arrays, values;
} launch_digest;

static void add_arg(launch_digest *sum, const ashlar_arg *arg, const ashlar_array *array,
                    const char *spec)
{
    if (array)
        sum->arrays += add_text(array_digest(arg->name, array) + arg->boundary, spec);
    else if (arg->type && arg->value)
        sum->values +=
            ash_digest(add_text(ASH_DIGEST_START, arg->name), arg->value, arg->type->size_bytes);
}

static void store_launch(const ash_stage *stage, size_t number, const ash_candidate *pick)
{
    const ash_staged_launch *launch = &stage->launches[number];
    launch_digest sum = {0};
    for (size_t i = 0; i < launch->params.arg_count; i++) {
        const ash_subject *subject = launch->subjects[i];
        const ashlar_arg *arg = &launch->args[i];
        const char *spec = subject ? pick->layouts[subject - stage->subjects] : NULL;
        add_arg(&sum, arg, subject ? subject->given : NULL, spec);
        if (subject && !subject->fixed)
            ash_cache_write(
                stage->context,
                key_of("layout", launch->kernel, array_digest(arg->name, subject->given)).text,
                spec, strlen(spec) + 1);
    }
    const uint64_t digests[] = {sum.arrays, sum.arrays + sum.values};
    for (size_t i = 0; i < ASH_COUNT(digests); i++)
        ash_cache_write(stage->context, key_of("traversal", launch->kernel, digests[i]).text,
                        &pick->traversals[number], sizeof(ashlar_traversal));
}

/* Backwards, so that where two launches share an entry, the first has it. */
void ash_picks_save(const ash_stage *stage, const ashlar_tuning *tuning)
{
    for (size_t i = stage->launch_count; i-- > 0;)
        store_launch(stage, i, ash_tuning_pick(tuning));
}

/* An entry can name a layout from a plugin that is not loaded now. */
static bool is_usable(const ashlar_context *context, const ashlar_array_params *array,
                      const char *spec, size_t bytes)
{
    ashlar_layout *layout = NULL;
    bool usable = bytes && !spec[bytes - 1] &&
                  ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params,
                                                     .registry = context->registry, .spec = spec,
                                                     .type = array->type, .shape = array->shape),
                                       &layout) == ASHLAR_OK;
    ashlar_layout_release(layout);
    return usable;
}

ashlar_status ashlar_tuned_layout(ashlar_kernel *kernel, const char *name,
                                  const ashlar_array_params *array, char **spec)
{
    ASH_NEED(spec);
    *spec = NULL;
    ASH_NEED(kernel);
    ASH_NEED(name);
    ASH_NEED(array);
    ashlar_array_params ours;
    ash_device *device;
    ASH_TRY(ASH_READ_PARAMS(&ours, array));
    ASH_TRY(ash_type_check(ours.type));
    ASH_TRY(ash_shape_check(&ours.shape, ours.type->size_bytes));
    ASH_TRY(ash_context_device(kernel->context, ours.device, &device));
    uint64_t digest = binding_digest(kernel->context, ours.split ? SPLIT : ours.device, name,
                                     ours.type, &ours.shape);
    void *entry = NULL;
    size_t bytes = 0;
    bool hit = ash_cache_read(key_of("layout", kernel, digest).text, &entry, &bytes);
    *spec = strdup(hit && is_usable(kernel->context, &ours, entry, bytes) ? entry : "linear");
    if (hit)
        free(entry);
    return *spec ? ASHLAR_OK : ASH_FAIL_MEMORY();
}

static bool read_traversal(const ashlar_kernel *kernel, uint64_t digest,
                           ashlar_traversal *traversal)
{
    void *entry = NULL;
    size_t bytes = 0;
    if (!ash_cache_read(key_of("traversal", kernel, digest).text, &entry, &bytes))
        return false;
    if (bytes == sizeof *traversal)
        memcpy(traversal, entry, bytes);
    free(entry);
    return bytes == sizeof *traversal;
}

ashlar_status ashlar_tuned_traversal(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                     ashlar_traversal *traversal)
{
    ASH_NEED(traversal);
    ASH_NEED(kernel);
    ASH_NEED(params);
    ashlar_launch_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    launch_digest sum = {0};
    for (size_t i = 0; i < ours.arg_count; i++) {
        ashlar_arg arg;
        ASH_NEED(params->args);
        ASH_TRY(ASH_READ_ITEM(&arg, ours.args, i));
        ASH_TRY(ash_check_identifier(arg.name, "an argument"));
        add_arg(&sum, &arg, arg.array, arg.array ? arg.array->part.store->layout->spec : NULL);
    }
    if (!read_traversal(kernel, sum.arrays + sum.values, traversal) &&
        !read_traversal(kernel, sum.arrays, traversal))
        *traversal = (ashlar_traversal){0};
    return ASHLAR_OK;
}
