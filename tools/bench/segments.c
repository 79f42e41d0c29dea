/* `segments`: an update of an array that passes the allocation limit, against one that does not. */
#include "tools/bench/bench.h"

static const char segments_source[] = {
#include "tools/bench/segments.inc"
};

typedef struct updating {
    bench *rig;
    ashlar_array *array;
    ashlar_kernel *add_one;
    ashlar_kernel *subtract;
    uint32_t runs;
} updating;

static ashlar_status update(void *user)
{
    updating *work = user;
    const ashlar_arg arg = ASHLAR_ARRAY_ARG("a", work->array);
    work->runs++;
    return ashlar_launch(work->add_one,
                         ASHLAR_PARAMS(ashlar_launch_params, .args = &arg, .arg_count = 1), NULL);
}

static ashlar_status check(void *user)
{
    const updating *work = user;
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("a", work->array),
                               ASHLAR_VALUE_ARG("amount", "u32", &work->runs)};
    BENCH_TRY(ashlar_launch(
        work->subtract, ASHLAR_PARAMS(ashlar_launch_params, .args = args, .arg_count = 2), NULL));
    return bench_check_array(work->rig, work->array);
}

static ashlar_status prepare(updating *work, int64_t planes, bench_side *side)
{
    bench *rig = work->rig;
    ashlar_kernel_params params = {sizeof params, segments_source, .name = "add_one"};
    BENCH_TRY(ashlar_kernel_create(rig->context, &params, &work->add_one));
    params.name = "subtract";
    BENCH_TRY(ashlar_kernel_create(rig->context, &params, &work->subtract));
    *side = (bench_side){"one buffer", update, work, (double)planes};
    return bench_array(rig,
                       ASHLAR_PARAMS(ashlar_array_params, .type = ashlar_type_named("u32"),
                                     .shape = {3, {planes, rig->edge, rig->edge}}),
                       &work->array);
}

static ashlar_status compare(bench *rig, bench *limited, int64_t planes)
{
    updating parted = {limited}, whole = {rig};
    bench_side ours, baseline;
    BENCH_TRY(prepare(&parted, planes, &ours));
    BENCH_TRY(prepare(&whole, rig->edge, &baseline));
    ashlar_shard_info shard = {sizeof shard};
    BENCH_TRY(ashlar_array_describe_shard(parted.array, 0, &shard));
    char variant[sizeof(command_text) + 32];
    snprintf(variant, sizeof variant, "%s in %d segments",
             command_size((uint64_t)(planes * rig->edge * rig->edge) * sizeof(uint32_t)).text,
             shard.segment_count);
    return bench_compare(rig, variant, &ours, &baseline, check);
}

static ashlar_status run(bench *rig)
{
    uint64_t plane_bytes = (uint64_t)(rig->edge * rig->edge) * sizeof(uint32_t);
    if (rig->gpu && !rig->small)
        return compare(rig, rig, (int64_t)(rig->device.memory_bytes / 10 * 9 / plane_bytes));
    bench limited = *rig;
    BENCH_TRY(ashlar_context_create(
        ASHLAR_PARAMS(ashlar_context_params, .cl_queue = rig->queue,
                      .max_alloc_bytes = plane_bytes * (uint64_t)rig->edge / 4),
        &limited.context));
    return bench_release_context(limited.context, compare(rig, &limited, rig->edge));
}

const bench_case bench_segments = {"segments", "an array past the allocation limit", run};
