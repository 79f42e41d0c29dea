/* `rotate`: an oblique rotation of a volume that is four times the budget, with `auto` reach. */
#include "tools/bench/link.h"

#define LINK_SHARE 16 /* the baseline moves this part of the bytes */

static const char source[] = {
#include "tools/bench/rotate.inc"
};

static const ashlar_reach automatic = {ASHLAR_AUTO};

typedef struct rotation {
    link_by_hand link;
    ashlar_array_params params;
    uint64_t bytes; /* of one volume */
    ashlar_kernel *kernel;
    ashlar_array *src, *dst;
} rotation;

static ashlar_status make_kernel(const rotation *self, const char *name, ashlar_kernel **kernel)
{
    return ashlar_kernel_create(self->link.rig->context,
                                ASHLAR_PARAMS(ashlar_kernel_params, .source = source, .name = name),
                                kernel);
}

static ashlar_status launch(ashlar_kernel *kernel, const ashlar_arg *args, size_t count)
{
    return ashlar_launch(kernel, ASHLAR_PARAMS(ashlar_launch_params, args, count), NULL);
}

static ashlar_status rotate(void *user)
{
    const rotation *self = user;
    const ashlar_arg args[] = {ASHLAR_ARRAY_ARG("src", self->src, ASHLAR_READ, .reach = &automatic),
                               ASHLAR_ARRAY_ARG("dst", self->dst, ASHLAR_WRITE)};
    return launch(self->kernel, args, COMMAND_COUNT(args));
}

static ashlar_status make_volumes(rotation *self)
{
    ashlar_kernel *fill;
    BENCH_TRY(ashlar_array_create(self->link.rig->context, &self->params, &self->src));
    BENCH_TRY(ashlar_array_create(self->link.rig->context, &self->params, &self->dst));
    BENCH_TRY(make_kernel(self, "fill", &fill));
    return launch(fill, &(ashlar_arg)ASHLAR_ARRAY_ARG("dst", self->src, ASHLAR_WRITE), 1);
}

/* Against the same rotation, whole on the device. */
static ashlar_status check(void *user)
{
    const rotation *streamed = user;
    const bench *rig = streamed->link.rig;
    rotation whole = *streamed;
    whole.params.pool = NULL;
    BENCH_TRY(ashlar_device_set_budget(rig->context, 0, streamed->bytes * 5 / 2));
    BENCH_TRY(make_volumes(&whole));
    BENCH_TRY(rotate(&whole));
    ashlar_kernel *compare;
    ashlar_array *wrong;
    BENCH_TRY(make_kernel(&whole, "compare", &compare));
    BENCH_TRY(ashlar_array_create(
        rig->context, ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named("u32"), {1, {1}}),
        &wrong));
    const ashlar_arg args[] = {
        ASHLAR_ARRAY_ARG("a", streamed->dst, ASHLAR_READ),
        ASHLAR_ARRAY_ARG("b", whole.dst, ASHLAR_READ),
        ASHLAR_ARRAY_ARG("wrong", wrong, ASHLAR_WRITE, .combine = ASHLAR_COMBINE_MAX)};
    BENCH_TRY(launch(compare, args, COMMAND_COUNT(args)));
    uint32_t differs = 0;
    BENCH_TRY(ashlar_download(wrong, &differs, NULL, NULL));
    return differs ? COMMAND_FAIL(ASHLAR_ERROR_STATE, "streaming has changed the result")
                   : ASHLAR_OK;
}

static ashlar_status measure(rotation *self)
{
    bench *rig = self->link.rig;
    int64_t edge = rig->gpu || rig->small ? 2 * rig->edge : rig->edge;
    uint64_t bytes = self->bytes = (uint64_t)(edge * edge * edge) * sizeof(uint16_t);
    self->params = (ashlar_array_params){
        sizeof self->params, ashlar_type_named("u16"), {3, {edge, edge, edge}}};
    BENCH_TRY(ashlar_device_set_budget(rig->context, 0, bytes / 4));
    BENCH_TRY(ashlar_pool_create(rig->context,
                                 ASHLAR_PARAMS(ashlar_pool_params, .kind = "host", .pinned = true),
                                 &self->params.pool));
    BENCH_TRY(make_volumes(self));
    BENCH_TRY(make_kernel(self, "rotate_volume", &self->kernel));
    ashlar_device_stats before = {sizeof before}, after = before;
    BENCH_TRY(ashlar_device_get_stats(rig->context, 0, &before));
    BENCH_TRY(rotate(self));
    BENCH_TRY(ashlar_device_get_stats(rig->context, 0, &after));
    double uploads = (double)(after.uploaded_bytes - before.uploaded_bytes) / (double)bytes;
    bench_note(rig, "uploads", "uploads of the input:", uploads);

    /* The baseline has about the same shares of the two directions. */
    link_by_hand *link = &self->link;
    link->slabs[1] = 4;
    link->slabs[0] = (int)(uploads * link->slabs[1] + 0.5);
    link->room_bytes = link->slab_bytes = (size_t)bytes / LINK_SHARE / (size_t)link->slabs[1];
    BENCH_TRY(link_open(link, true));
    const bench_side ours = {"ashlar", rotate, self, (uploads + 1) * (double)bytes};
    const bench_side baseline = {"the link, both ways", link_both_ways, link,
                                 (double)link->slab_bytes * (link->slabs[0] + link->slabs[1])};
    return bench_compare(rig, command_size(bytes).text, &ours, &baseline, check);
}

static ashlar_status run(bench *rig)
{
    rotation work = {{rig}};
    ashlar_status status = measure(&work);
    link_close(&work.link);
    return status;
}

const bench_case bench_rotate = {"rotate", "a rotation streamed with `auto` reach", run};
