/* This side of the bridge to libashlar-gl. */
#include "lib/share/bridge.h"

#include "lib/base/params.h"
#include "lib/move/loan.h"
#include "lib/move/transfer.h"

#include <string.h>

static const ash_borrower opengl[] = {{"with OpenGL", .outside = true},
                                      {"with OpenGL", .outside = true, .maps = true}};

static ashlar_status measure(ashlar_context *context, const ashlar_array_params *params,
                             ash_storage_size *size)
{
    ash_shard shard = {.segment_shift = ASH_ONE_SEGMENT_SHIFT, .segment_count = 1};
    ASH_TRY(ashlar_layout_create(
        ASHLAR_PARAMS(ashlar_layout_params, .registry = context->registry, .spec = params->layout,
                      .type = params->type, .shape = params->shape, .placement = params->placement,
                      .placement_count = params->placement_count),
        &shard.layout));
    const ashlar_layout_plan *plan = &shard.layout->plan;
    shard.element_bytes = plan->element_bytes;
    size->bytes = ash_shard_bytes(&shard) - plan->table_count * sizeof *plan->table;
    size->has_background = plan->traits & ASHLAR_LAYOUT_SPARSE;
    ashlar_layout_release(shard.layout);
    return ASHLAR_OK;
}

static ashlar_status hand_over(ashlar_array *array, bool maps, ashlar_access access,
                               const ashlar_async *async)
{
    return ash_loan_begin(array, &opengl[maps], access, async);
}

static ashlar_status take_back(ashlar_array *array, bool maps, const ashlar_async *async)
{
    return ash_loan_end(array, &opengl[maps], async);
}

static bool is_handed_over(ashlar_array *array)
{
    const ash_store *store = array->part.store;
    const ash_borrower *borrower = store->borrower;
    return store->map_calls % 2 && (borrower == &opengl[false] || borrower == &opengl[true]);
}

static void *address(ashlar_array *array)
{
    const ash_shard *shard = array->part.store->shards;
    return ash_shard_detached(shard) ? shard->segments[0]->host : shard->mapped[0];
}

typedef struct move {
    ash_store *store;
    ash_shard home;
} move;

static ashlar_status copy_home(ash_run *run, void *user)
{
    move *work = user;
    const ash_part whole = ash_part_whole(work->store);
    ASH_TRY(ash_shard_allocate(work->store, &work->home, NULL));
    ash_place to = ash_part_place(&whole, &work->home);
    ash_place from = ash_part_place(&whole, work->store->shards);
    return ash_copy_place(run, &to, &from);
}

/* The old storage is given up only once the copy is known to be good. */
static ashlar_status move_out(const ash_job *job, ash_run *run)
{
    ash_store *store = (ash_store *)job->uses->resource;
    ash_shard *shard = store->shards;
    move work = {store, {shard->device, shard->owned, shard->stored}};
    (void)run;
    store->zero_copy = false;
    ashlar_status status = ash_run_now(store->context, copy_home, &work);
    if (status == ASHLAR_OK)
        ash_shard_swap_storage(shard, &work.home);
    ash_shard_free(&work.home);
    return status;
}

static ashlar_status do_nothing(const ash_job *job, ash_run *run)
{
    (void)job, (void)run;
    return ASHLAR_OK;
}

static ashlar_status vacate(ashlar_array *array)
{
    ash_store *store = array->part.store;
    ash_use use = {&store->resource, ASHLAR_WRITE};
    ash_job job = {
        .context = store->context, .uses = &use, .use_count = 1, .upkeep = true, .run = do_nothing};
    /* Commands hold the store too. A writer follows them all, and inherits no failure. */
    if (store->handles == 1)
        ASH_TRY(ash_submit(&job, NULL));
    use.access = ASHLAR_UPDATE;
    job.run = move_out;
    return store->resource.references > 1 ? ash_submit(&job, NULL) : ASHLAR_OK;
}

ashlar_status ashlar_private_gl_calls(const char *version, const ash_gl_calls **calls)
{
    static const ash_gl_calls table = {.read_params = ash_params_read,
                                       .write_params = ash_params_write,
                                       .opencl = ash_opencl,
                                       .measure = measure,
                                       .hand_over = hand_over,
                                       .take_back = take_back,
                                       .is_handed_over = is_handed_over,
                                       .address = address,
                                       .vacate = vacate};
    if (strcmp(version, PACKAGE_VERSION) != 0)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "libashlar-gl %.20s does not fit libashlar %s",
                        version, PACKAGE_VERSION);
    *calls = &table;
    return ASHLAR_OK;
}
