/* Comparing a candidate's output with the baseline's, on the device. */
#include "lib/tune/compare.h"

#include "lib/array/array.h"
#include "lib/base/box.h"
#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/codegen/differ.h"
#include "lib/codegen/template.h"
#include "lib/move/cut.h"

#include <ashlar/move.h>

#include <stdlib.h>
#include <string.h>

#define FAULT_WORDS (1 + ASHLAR_MAX_RANK)

static const char kernel_template[] = {
#include "lib/tune/compare.inc"
};

static ashlar_status make_kernel(ash_subject *subject)
{
    ashlar_text source = {0};
    ash_emit_differs(&source, "found", subject->info.type, false);
    ash_template terms = {.rank = subject->info.shape.rank};
    ash_template_list(&terms, "cell", "c$i");
    ash_template_emit(&terms, kernel_template, &source);
    ash_template_clear(&terms);
    ashlar_status status = ash_text_status(&source);
    if (status == ASHLAR_OK)
        status = ashlar_kernel_create(subject->info.context,
                                      ASHLAR_PARAMS(ashlar_kernel_params, .source = source.data),
                                      &subject->compare);
    free(source.data);
    return status;
}

/* A launch that writes `fault` cannot be tiled, so arrays that stream go in boxes that fit. */
static ash_cut cut_shard(const ash_subject *subject, const ashlar_shard_info *shard)
{
    ashlar_shape shape = {subject->info.shape.rank};
    memcpy(shape.extent, shard->owned.extent, sizeof shape.extent);
    uint64_t cells = UINT64_MAX;
    if (subject->copy->part.store->detached || subject->reference->part.store->detached)
        cells = ash_device_available_bytes(&subject->info.context->devices[shard->device]) / 4 /
                subject->info.type->size_bytes;
    return ash_cut_shape(&shape, cells);
}

static ashlar_status compare_shard(ash_subject *subject, float tolerance, int shard,
                                   ashlar_array **fault)
{
    int64_t words[FAULT_WORDS] = {0};
    ashlar_shard_info info = {sizeof info};
    ASH_TRY(ashlar_array_describe_shard(subject->copy, shard, &info));
    ASH_TRY(ashlar_array_create(subject->info.context,
                                ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("i64"),
                                              .shape = {1, {FAULT_WORDS}}, .device = info.device),
                                fault));
    ASH_TRY(ashlar_upload(*fault, words, NULL, NULL));
    const ashlar_reach *own = ASHLAR_AROUND(0);
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("found", subject->copy, .access = ASHLAR_READ, .reach = own),
        ASHLAR_ARRAY_ARG("expected", subject->reference, .access = ASHLAR_READ, .reach = own),
        ASHLAR_ARRAY_ARG("fault", *fault),
        ASHLAR_VALUE_ARG("tolerance", "f32", &tolerance),
    };
    ash_cut cut = cut_shard(subject, &info);
    for (uint64_t piece = 0; piece < cut.count; piece++) {
        ashlar_box box = ash_cut_piece(&cut, piece);
        for (int axis = 0; axis < cut.whole.rank; axis++)
            box.origin[axis] += info.owned.origin[axis];
        ASH_TRY(ashlar_launch(subject->compare,
                              ASHLAR_PARAMS(ashlar_launch_params, .args = args,
                                            .arg_count = ASH_COUNT(args), .box = &box),
                              NULL));
    }
    ASH_TRY(ashlar_download(*fault, words, NULL, NULL));
    if (words[0])
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "'%s' differs from the baseline's at cell (%s)",
                        subject->name, ash_format(subject->info.shape.rank, words + 1, ", ").text);
    return ASHLAR_OK;
}

/* A shard at a time, since each device needs a `fault` of its own. */
ashlar_status ash_compare(ash_subject *subject, float tolerance)
{
    ashlar_array_info info = {sizeof info};
    ASH_TRY(ashlar_array_describe(subject->copy, &info));
    if (!subject->compare)
        ASH_TRY(make_kernel(subject));
    for (int shard = 0; shard < info.shard_count; shard++) {
        ashlar_array *fault = NULL;
        ashlar_status status = compare_shard(subject, tolerance, shard, &fault);
        ashlar_array_release(fault);
        ASH_TRY(status);
    }
    return ASHLAR_OK;
}
