/* Launching: submitting a call, or a chain of them, as a job. */
#include "lib/base/params.h"
#include "lib/launch/chain.h"
#include "lib/launch/prepared.h"
#include "lib/launch/read_call.h"
#include "lib/launch/run_call.h"
#include "lib/launch/tuned.h"
#include "lib/launch/walker.h"

static ashlar_status run_call(const ash_job *job, ash_run *run)
{
    return ash_call_run(run, (const ash_call *)job);
}

static void destroy_call(ash_job *job)
{
    ash_prepared_return((ash_call *)job);
}

static ashlar_status first_written(const ash_job *job, ashlar_array **array)
{
    return ash_call_result((const ash_call *)job, array);
}

static ashlar_status take_tuned(ashlar_kernel *kernel, ashlar_launch_params *params)
{
    if (params->tuned && !ash_has_any(params->traversal.group, ASHLAR_MAX_RANK) &&
        !ash_has_any(params->traversal.cells, ASHLAR_MAX_RANK))
        ASH_TRY(ash_tuned_find(kernel, params, true, &params->traversal));
    return ASHLAR_OK;
}

static ashlar_status submit(ashlar_kernel *kernel, const ashlar_launch_params *params,
                            ash_inquiry *inquiry, ash_remote *remote, const ashlar_async *async)
{
    ashlar_launch_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    ash_call *call = NULL;
    ASH_TRY(take_tuned(kernel, &ours));
    ASH_TRY(remote ? ash_call_create(kernel, &ours, remote, &call)
                   : ash_prepared_take(kernel, &ours, &call));
    if (call->stepping.count > 1 && !inquiry)
        return ash_chain_submit(&call, 1, false, async);
    call->inquiry = inquiry;
    call->job.blocks = ash_call_blocks(call);
    call->job.run = run_call;
    call->job.destroy = destroy_call;
    call->job.result = first_written;
    return ash_submit(&call->job, async);
}

static ashlar_status create_link(ashlar_kernel *const *kernels, const ashlar_launch_params *params,
                                 size_t number, ash_call **call)
{
    if (!kernels[number])
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "kernel %zu of the chain is NULL", number);
    if (kernels[number]->context != kernels[0]->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "kernel '%s' of the chain belongs to another context",
                        kernels[number]->source.name);
    ashlar_launch_params ours;
    ASH_TRY(ASH_READ_ITEM(&ours, params, number));
    ASH_TRY(take_tuned(kernels[number], &ours));
    return ash_call_create(kernels[number], &ours, NULL, call);
}

ashlar_status ashlar_launch_chain(ashlar_kernel *const *kernels, const ashlar_launch_params *params,
                                  size_t count, const ashlar_async *async)
{
    ASH_NEED(kernels);
    ASH_NEED(params);
    if (count < 1 || count > ASHLAR_MAX_DEPTH)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a chain has %zu launches; it can have 1 to %d",
                        count, ASHLAR_MAX_DEPTH);
    ash_call *links[ASHLAR_MAX_DEPTH];
    for (size_t made = 0; made < count; made++) {
        ashlar_status status = create_link(kernels, params, made, &links[made]);
        if (status == ASHLAR_OK)
            continue;
        while (made > 0)
            ash_call_free(links[--made]);
        return status;
    }
    return ash_chain_submit(links, (int)count, true, async);
}

ashlar_status ashlar_launch(ashlar_kernel *kernel, const ashlar_launch_params *params,
                            const ashlar_async *async)
{
    ASH_NEED(kernel);
    return submit(kernel, params, NULL, NULL, async);
}

ashlar_status ash_launch_with(ashlar_kernel *kernel, const ashlar_launch_params *params,
                              ash_remote *remote)
{
    return submit(kernel, params, NULL, remote, NULL);
}

ashlar_status ash_launch_traversal(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                   ashlar_traversal *traversal)
{
    *traversal = (ashlar_traversal){0};
    return submit(kernel, params, &(ash_inquiry){false, traversal}, NULL, NULL);
}
