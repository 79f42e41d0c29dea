/* Remembering what tuning picked, across processes. */
#include "lib/tune/picks.h"

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/params.h"
#include "lib/launch/tuned.h"
#include "lib/program/cache.h"

#include <stdlib.h>
#include <string.h>

static void store_launch(const ash_stage *stage, size_t number, const ash_candidate *pick)
{
    const ash_staged_launch *launch = &stage->launches[number];
    ash_tuned_digest sum = {0};
    for (size_t i = 0; i < launch->params.arg_count; i++) {
        const ash_subject *subject = launch->subjects[i];
        const ashlar_arg *arg = &launch->args[i];
        const char *spec = subject ? pick->layouts[subject - stage->subjects] : NULL;
        ash_tuned_add_arg(&sum, arg, subject ? subject->given : NULL, spec);
        if (subject && !subject->fixed)
            ash_cache_write(stage->context,
                            ash_tuned_key_of("layout", launch->kernel,
                                             ash_tuned_array_digest(arg->name, subject->given))
                                .text,
                            spec, strlen(spec) + 1);
    }
    ash_tuned_save(launch->kernel, sum, &pick->traversals[number]);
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
    uint64_t digest = ash_tuned_binding_digest(
        kernel->context, ours.split ? ASH_TUNED_SPLIT : ours.device, name, ours.type, &ours.shape);
    void *entry = NULL;
    size_t bytes = 0;
    bool hit = ash_cache_read(ash_tuned_key_of("layout", kernel, digest).text, &entry, &bytes);
    *spec = strdup(hit && is_usable(kernel->context, &ours, entry, bytes) ? entry : "linear");
    if (hit)
        free(entry);
    return *spec ? ASHLAR_OK : ASH_FAIL_MEMORY();
}

ashlar_status ashlar_tuned_traversal(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                     ashlar_traversal *traversal)
{
    ASH_NEED(traversal);
    ASH_NEED(kernel);
    ASH_NEED(params);
    ashlar_launch_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    return ash_tuned_find(kernel, &ours, false, traversal);
}
