/* One kernel of a dry run: the buffers in which it notes what its blocks of cells touch.
 *
 * A buffer has an entry for code outside a_FOREACH, and then one for each block of the kernel's
 * box. An entry is the lowest and highest coordinate on each axis, and the accesses that are left
 * before a loop is taken to be endless. */
#include "lib/launch/survey.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/codegen/record.h"

#include <stdlib.h>

/* A cell may make so many accesses, and as many as it takes to cross the array so often. */
#define FREE_ACCESSES 4096
#define CROSSINGS 16

static size_t entry_ints(const ash_reach_table *table)
{
    return 2 * (size_t)table->rank + 1;
}

static size_t buffer_ints(const ash_reach_table *table, const ashlar_box *blocks)
{
    return (1 + (size_t)ash_cell_count(table->launch_rank, blocks->extent)) * entry_ints(table);
}

static int32_t allowance(const ash_binding *binding)
{
    double accesses = FREE_ACCESSES;
    for (int axis = 0; axis < binding->table->rank; axis++)
        accesses += CROSSINGS * (double)binding->part.view.shape.extent[axis];
    for (int axis = 0; axis < binding->table->launch_rank; axis++)
        accesses *= (double)((int64_t)1 << binding->table->shift[axis]);
    return (int32_t)ASH_MIN(accesses, INT32_MAX);
}

static ashlar_status create_buffer(const ash_binding *binding, const ash_device *device,
                                   const ashlar_box *blocks, cl_mem *buffer)
{
    size_t count = buffer_ints(binding->table, blocks);
    size_t entry = entry_ints(binding->table);
    int32_t *ints = malloc(count * sizeof *ints);
    if (!ints)
        return ASH_FAIL_MEMORY();
    int32_t accesses = allowance(binding);
    for (size_t i = 0; i < count; i++)
        ints[i] = i % entry == entry - 1 ? accesses : i % entry % 2 ? INT32_MIN : INT32_MAX;
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(device->info.cl_context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                             count * sizeof *ints, ints, &code);
    free(ints);
    return ash_opencl(code, "clCreateBuffer");
}

/* The argument that visit.cl calls ashlar_blocks_t. */
static void describe_blocks(const ash_reach_table *table, const ashlar_box *blocks,
                            ash_words *words)
{
    ashlar_box first = ash_reach_table_cells(table, blocks->origin);
    ash_words_add_all(words, first.origin, table->launch_rank);
    for (int axis = 0; axis < table->launch_rank; axis++)
        ash_words_add(words, table->shift[axis]);
    ash_words_add_all(words, blocks->extent, table->launch_rank);
}

ashlar_status ash_survey_open(const ash_variant *variant, const ashlar_box *box,
                              ash_variant_extras *extras)
{
    for (int i = 0; i < variant->walker.count; i++) {
        const ash_binding *binding = &variant->params.call->task.bindings[i];
        if (binding->role != ASH_ROLE_NOTED)
            continue;
        ashlar_box blocks = ash_reach_table_blocks(binding->table, box);
        ash_words_init(&extras->blocks, variant->walk.wide);
        describe_blocks(binding->table, &blocks, &extras->blocks);
        ASH_TRY(create_buffer(binding, variant->params.piece->device, &blocks, &extras->spans[i]));
    }
    return ASHLAR_OK;
}

static void add_entry(ash_reach_table *table, const int64_t *block, const int32_t *entry,
                      int coarseness)
{
    ash_interval spans[ASHLAR_MAX_RANK];
    int64_t unit = (int64_t)1 << coarseness;
    for (int axis = 0; axis < table->rank; axis++, entry += 2)
        spans[axis] = (ash_interval){entry[0] * unit, entry[1] * unit + unit - 1};
    if (entry[-2] <= entry[-1])
        ash_reach_table_add(table, block, spans);
}

static void add_entries(ash_reach_table *table, const ashlar_box *blocks, const int32_t *ints,
                        int coarseness)
{
    const int32_t *entry = ints;
    int64_t offset[ASHLAR_MAX_RANK] = {0};
    do {
        int64_t block[ASHLAR_MAX_RANK] = {0};
        for (int axis = 0; axis < table->launch_rank; axis++)
            block[axis] = blocks->origin[axis] + offset[axis];
        entry += entry_ints(table);
        add_entry(table, block, ints, coarseness);
        add_entry(table, block, entry, coarseness);
    } while (ash_next_cell(table->launch_rank, blocks->extent, offset));
}

ashlar_status ash_survey_collect(ash_run *run, const ash_variant *variant, const ashlar_box *box,
                                 const ash_variant_extras *extras)
{
    for (int i = 0; i < variant->walker.count; i++) {
        if (!extras->spans[i])
            continue;
        cl_command_queue queue = NULL;
        ASH_TRY(ash_run_lane(run, variant->params.piece->device, ASH_LANE_MAIN, &queue));
        ash_reach_table *table = variant->params.call->task.bindings[i].table;
        ashlar_box blocks = ash_reach_table_blocks(table, box);
        size_t bytes = buffer_ints(table, &blocks) * sizeof(int32_t);
        int32_t *ints = malloc(bytes);
        if (!ints)
            return ASH_FAIL_MEMORY();
        cl_int code =
            clEnqueueReadBuffer(queue, extras->spans[i], CL_TRUE, 0, bytes, ints, 0, NULL, NULL);
        if (code == CL_SUCCESS)
            add_entries(table, &blocks, ints, variant->walk.wide ? ASH_WIDE_COARSENESS : 0);
        free(ints);
        ASH_TRY(ash_opencl(code, "clEnqueueReadBuffer"));
    }
    return ash_run_status(run);
}

void ash_survey_free(const ash_variant *variant, ash_variant_extras *extras)
{
    for (int i = 0; i < variant->walker.count; i++)
        if (extras->spans[i])
            clReleaseMemObject(extras->spans[i]);
}
