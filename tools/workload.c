/* Turning the options of `run` and `tune` into a launch. */
#include "tools/workload.h"

#include <stdlib.h>
#include <string.h>

static ashlar_status read_sizes(workload *work)
{
    if (work->global.rank > 3)
        return COMMAND_WRONG("--global has %d sizes; the limit is 3", work->global.rank);
    if (work->local.rank && work->local.rank != work->global.rank)
        return COMMAND_WRONG("--local has %d sizes, but --global has %d", work->local.rank,
                             work->global.rank);
    work->launch.dimensions = work->global.rank;
    for (int i = 0; i < work->global.rank; i++) {
        work->launch.global[i] = (size_t)work->global.extent[i];
        work->launch.local[i] = (size_t)work->local.extent[i];
    }
    return ASHLAR_OK;
}

ashlar_status workload_parse(workload *work, int argc, char **argv, const char *about,
                             const option_row *more)
{
    const option_row kernel_options[] = {
        {"kernel", "NAME[,NAME...]", option_text, &work->kernel_name,
         "which of the file's; several run in a row"},
        {"arg", "NAME=TYPE:VALUE", option_value, &work->values,
         "a value, as in k=f32:0.5; or t=local:4K"},
        {"out", "NAME=FILE", option_out, &work->set, "write an array, like the first input"},
        {"inout", "NAME=FILE", option_inout, &work->set, "update an array in place"},
        {0}};
    const option_row array_options[] = {ARRAY_SET_OPTIONS(&work->set), {0}};
    const option_row launch_options[] = {
        {"boundary", "[NAME=]MODE", option_per_array, &work->boundary,
         "clamp, wrap, mirror or constant:VALUE"},
        {"reach", "[NAME=]N", option_per_array, &work->reach,
         "cells touched around each: 2, 8,0,0 or auto"},
        {"combine", "NAME=WAY", option_per_array, &work->combine,
         "add, min or max for COMBINE; or disjoint"},
        {"steps", "N", option_count, &work->steps,
         "run N times, swapping the first input and output"},
        {"counter", "NAME", option_text, &work->counter, "a parameter that gets the step's number"},
        {"global", "SIZES", option_shape, &work->global,
         "work-items, for a kernel with no FOREACH"},
        {"local", "SIZES", option_shape, &work->local, "its work-group, as in 16x16"},
        {"options", "TEXT", option_text, &work->compiler_options, "for the OpenCL compiler"},
        {0}};
    const option_usage usage = {"KERNEL.cl --in NAME=FILE --out NAME=FILE [options]",
                                about,
                                {kernel_options, array_options, launch_options, more},
                                .operand = "a kernel file"};
    char **operands;
    work->steps = 1;
    COMMAND_TRY(options_parse(argc, argv, &usage, &operands));
    work->path = operands[0];
    if (work->steps < 1)
        return COMMAND_WRONG("--steps 0: there must be at least one step");
    if (work->counter && workload_is_chain(work))
        return COMMAND_WRONG("--counter is for the steps of a single kernel");
    return read_sizes(work);
}

bool workload_is_chain(const workload *work)
{
    return work->kernel_name && strchr(work->kernel_name, ',');
}

/* A counter that no --arg starts does so at 0. */
static ashlar_status start_counter(workload *work)
{
    for (size_t i = 0; i < work->launch.arg_count; i++)
        if (!strcmp(work->args[i].name, work->counter))
            return ASHLAR_OK;
    int64_t *zero = calloc(1, sizeof *zero);
    if (!zero)
        return COMMAND_NO_MEMORY();
    ashlar_arg *added = &work->args[work->launch.arg_count++];
    *added = (ashlar_arg)ASHLAR_VALUE_ARG(work->counter, "i64", zero);
    added->infer = true;
    return ASHLAR_OK;
}

static ashlar_status read_args(workload *work)
{
    work->launch.struct_size = sizeof work->launch;
    work->launch.args = work->args;
    for (file_array *one = work->set.arrays; one < work->set.arrays + work->set.count; one++) {
        ashlar_arg *binding = &work->args[work->launch.arg_count++];
        *binding = (ashlar_arg){.struct_size = sizeof *binding, .name = one->file.name};
        const char *boundary = per_array_get(&work->boundary, binding->name);
        bool reads = one->role == ARRAY_IN || one->like;
        binding->access = reads ? ASHLAR_READ : ASHLAR_UPDATE;
        const char *combine =
            (reads ? per_array_own : per_array_get)(&work->combine, binding->name);
        if (combine)
            COMMAND_TRY(option_read("combine", option_combine, &binding->combine, combine));
        if (combine && !reads && one->role != ARRAY_INOUT &&
            binding->combine != ASHLAR_COMBINE_DISJOINT)
            binding->access = ASHLAR_WRITE;
        binding->type = one->params.type;
        if (boundary)
            COMMAND_TRY(option_read("boundary", option_boundary, binding, boundary));
        binding->type = NULL;
    }
    COMMAND_TRY(value_list_read(&work->values, work->args, &work->launch.arg_count));
    return work->counter ? start_counter(work) : ASHLAR_OK;
}

static bool same_shape(const ashlar_shape *a, const ashlar_shape *b)
{
    return a->rank == b->rank && !memcmp(a->extent, b->extent, (size_t)a->rank * sizeof *a->extent);
}

static ashlar_status prepare_steps(workload *work)
{
    file_array *input = array_set_first(&work->set, ARRAY_IN);
    const file_array *output = array_set_first(&work->set, ARRAY_OUT);
    if (work->steps == 1 || !input || !output)
        return ASHLAR_OK;
    if (input->params.type != output->params.type ||
        !same_shape(&input->params.shape, &output->params.shape))
        return COMMAND_WRONG("--steps swaps '%s' and '%s', so they need one shape and one type",
                             input->file.name, output->file.name);
    input->saved_as = output;
    return ASHLAR_OK;
}

static ashlar_status read_reaches(workload *work)
{
    ashlar_kernel_info kernel = {.struct_size = sizeof kernel};
    COMMAND_TRY(ashlar_kernel_describe(work->kernel, &kernel));
    if (!kernel.driving_array && !work->global.rank)
        return COMMAND_WRONG("kernel '%s' has no FOREACH, so it needs --global", kernel.name);
    const file_array *driver =
        kernel.driving_array ? array_set_find(&work->set, kernel.driving_array) : NULL;
    /* Where every cell is set, streaming need not upload an output's zeros. */
    ashlar_parameter_info use;
    if (driver && driver->role == ARRAY_OUT && !workload_is_chain(work) &&
        chain_find_parameter(work->kernel, driver->file.name, &use) && use.access == ASHLAR_WRITE)
        work->args[driver - work->set.arrays].access = ASHLAR_WRITE;
    for (int i = 0; i < work->set.count; i++) {
        const file_array *one = &work->set.arrays[i];
        bool follows = driver && same_shape(&one->params.shape, &driver->params.shape);
        const char *own = per_array_own(&work->reach, one->file.name);
        const char *reach = own ? own : work->reach.every;
        if (reach)
            COMMAND_TRY(option_read("reach", option_reach, &work->reaches[i], reach));
        if (!follows && !own && work->reaches[i].around != ASHLAR_AUTO)
            reach = NULL;
        /* The cell that is visited need not lie in an array of another shape. */
        work->launch.checked |= !same_shape(&one->params.shape, &work->set.arrays->params.shape);
        work->args[i].reach = reach ? &work->reaches[i] : NULL;
    }
    return ASHLAR_OK;
}

static ashlar_status resolve_auto(workload *work)
{
    for (int i = 0; i < work->set.count && !work->untuned; i++) {
        file_array *one = &work->set.arrays[i];
        ashlar_array_params params = one->params;
        if (!params.layout || command_untuned(params.layout))
            continue;
        params.split = work->set.device_count > 1 ? &(ashlar_split){sizeof(ashlar_split)} : NULL;
        COMMAND_TRY(ashlar_tuned_layout(work->kernel, one->file.name, &params, &work->tuned[i]));
        one->params.layout = work->tuned[i];
    }
    return ASHLAR_OK;
}

static void bind_arrays(workload *work)
{
    for (int i = 0; i < work->set.count; i++)
        work->args[i].array = work->set.arrays[i].array;
}

/* A launch of no cells checks and compiles, but runs nothing. */
static ashlar_status rehearse(workload *work)
{
    ashlar_launch_params empty = work->launch;
    empty.box = empty.dimensions ? NULL : &(const ashlar_box){{0}};
    empty.global[0] = 0;
    return ashlar_launch(work->kernel, &empty, NULL);
}

static ashlar_status read_kernels(workload *work)
{
    COMMAND_TRY(array_set_connect(&work->set));
    COMMAND_TRY(chain_read(&work->chain, work->set.context,
                           (ashlar_kernel_params){sizeof(ashlar_kernel_params), .path = work->path,
                                                  .name = work->kernel_name,
                                                  .options = work->compiler_options}));
    work->kernel = work->chain.kernels[0];
    return workload_is_chain(work) ? chain_add_arrays(&work->chain, &work->set) : ASHLAR_OK;
}

/* A device is opened as late as can be, but only a chain's kernels tell all its arrays. */
ashlar_status workload_load(workload *work)
{
    bool is_chain = workload_is_chain(work);
    if (is_chain)
        COMMAND_TRY(read_kernels(work));
    COMMAND_TRY(array_set_check_names(&work->set, "boundary", &work->boundary));
    COMMAND_TRY(array_set_check_names(&work->set, "reach", &work->reach));
    COMMAND_TRY(array_set_check_names(&work->set, "combine", &work->combine));
    COMMAND_TRY(array_set_describe(&work->set));
    COMMAND_TRY(read_args(work));
    COMMAND_TRY(prepare_steps(work));
    if (!is_chain)
        COMMAND_TRY(read_kernels(work));
    COMMAND_TRY(read_reaches(work));
    COMMAND_TRY(resolve_auto(work));
    COMMAND_TRY(array_set_create(&work->set));
    bind_arrays(work);
    if (!is_chain)
        COMMAND_TRY(rehearse(work));
    COMMAND_TRY(array_set_read(&work->set));
    bind_arrays(work);
    return ASHLAR_OK;
}

void workload_swap(workload *work)
{
    file_array *input = array_set_first(&work->set, ARRAY_IN);
    file_array *output = array_set_first(&work->set, ARRAY_OUT);
    if (!input || !output)
        return;
    ashlar_array *result = output->array;
    output->array = input->array;
    input->array = result;
    array_holder holder = output->holder;
    output->holder = input->holder;
    input->holder = holder;
    bind_arrays(work);
}

void workload_release(workload *work)
{
    for (size_t i = 0; i < work->launch.arg_count; i++)
        free((void *)work->args[i].value);
    for (int i = 0; i < work->set.count; i++)
        free(work->tuned[i]);
    chain_release(&work->chain);
    array_set_release(&work->set);
}
