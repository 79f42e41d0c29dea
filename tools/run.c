/* `ashlar run`: runs a kernel on arrays from files. */
#include "tools/progress.h"
#include "tools/workload.h"

#include <inttypes.h>

typedef struct run_state {
    workload work;
    progress_bar bar;
    int64_t depth;
    int64_t round, rounds; /* a chain is launched once for each step */
} run_state;

static void show_cells(void *user, uint64_t done, uint64_t total)
{
    run_state *run = user;
    double rounds_done = (double)run->round + (total ? (double)done / (double)total : 1);
    progress_show(&run->bar, rounds_done / (double)run->rounds);
}

static ashlar_status run_chain(run_state *run)
{
    workload *work = &run->work;
    for (run->rounds = work->steps; run->round < run->rounds; run->round++) {
        if (run->round)
            workload_swap(work);
        COMMAND_TRY(chain_launch(&work->chain, &work->set, &work->launch));
    }
    return ASHLAR_OK;
}

static ashlar_status run_steps(run_state *run)
{
    workload *work = &run->work;
    const file_array *input = array_set_first(&work->set, ARRAY_IN);
    const file_array *output = array_set_first(&work->set, ARRAY_OUT);
    char swap[2 * (ASHLAR_MAX_NAME + 1)] = "";
    if (input && output && work->steps > 1)
        snprintf(swap, sizeof swap, "%s:%s", input->file.name, output->file.name);
    ashlar_launch_params launch = work->launch;
    launch.steps = work->steps;
    launch.swap = swap;
    launch.counter = work->counter;
    run->rounds = 1;
    COMMAND_TRY(ashlar_launch(work->kernel, &launch, NULL));
    if (work->steps % 2 == 0)
        workload_swap(work);
    return ASHLAR_OK;
}

static ashlar_status describe_run(const array_set *set)
{
    for (int device = 0; device < set->device_count; device++) {
        ashlar_device_info info = {.struct_size = sizeof info};
        ashlar_device_stats stats = {.struct_size = sizeof stats};
        COMMAND_TRY(ashlar_device_describe(set->context, device, &info));
        COMMAND_TRY(ashlar_device_get_stats(set->context, device, &stats));
        fprintf(stderr, "device %d: %s, at most %s in use\n", device, info.name,
                command_size(stats.peak_bytes).text);
    }
    for (const file_array *one = set->arrays; one < set->arrays + set->count; one++) {
        ashlar_array_info info = {.struct_size = sizeof info};
        ashlar_type_info type = {.struct_size = sizeof type};
        if (one->role == ARRAY_BETWEEN)
            continue;
        COMMAND_TRY(ashlar_array_describe(one->array, &info));
        COMMAND_TRY(ashlar_type_describe(info.type, &type));
        fprintf(stderr, "%s: %s %s, %s, %s in %d shard%s\n", one->file.name,
                command_shape(&info.shape).text, type.name, info.layout,
                command_size(info.storage_bytes).text, info.shard_count,
                info.shard_count == 1 ? "" : "s");
    }
    return ASHLAR_OK;
}

static ashlar_status run_kernel(run_state *run, int argc, char **argv)
{
    workload *work = &run->work;
    bool verbose = false;
    const option_row options[] = {
        {"depth", "N", option_count, &run->depth, "steps in one pass; by default Ashlar chooses"},
        {"verbose", NULL, option_flag, &verbose, "report devices, storage, time and traffic", 'v'},
        {0}};
    COMMAND_TRY(workload_parse(
        work, argc, argv,
        "Runs a kernel on arrays from files, which bind to its parameters by name. Several\n"
        "devices share the arrays, and arrays too large for the devices stream through them.",
        options));
    if (run->depth > ASHLAR_MAX_DEPTH)
        return COMMAND_WRONG("--depth %" PRId64 ": the limit is %d", run->depth, ASHLAR_MAX_DEPTH);
    COMMAND_TRY(workload_load(work));
    work->launch.depth = (int)run->depth;
    work->launch.tuned = true;
    work->launch.progress = show_cells;
    work->launch.user = run;
    run->bar = progress_begin();
    ashlar_status status = workload_is_chain(work) ? run_chain(run) : run_steps(run);
    double time_s = command_now_s() - run->bar.start_s;
    progress_end(&run->bar);
    COMMAND_TRY(status);
    if (verbose) {
        COMMAND_TRY(describe_run(&work->set));
        fprintf(stderr, "%" PRId64 " step%s%s in %.3f ms\n", work->steps,
                work->steps == 1 ? "" : "s", work->set.streamed ? ", streamed," : "", 1e3 * time_s);
    }
    COMMAND_TRY(array_set_save(&work->set));
    return verbose ? command_report_traffic(work->set.context) : ASHLAR_OK;
}

int command_run(int argc, char **argv)
{
    run_state run = {0};
    int exit_status = command_report(run_kernel(&run, argc, argv));
    workload_release(&run.work);
    return exit_status;
}
