/* `ashlar run`: runs a kernel on arrays from files. */
#include "tools/progress.h"
#include "tools/workload.h"

#include <inttypes.h>

/* Steps are queued this many at a time: enough to keep a device busy, in bounded memory. */
#define STEPS_A_WAIT 16

typedef struct run_state {
    workload work;
    progress_bar bar;
    int64_t step;
} run_state;

static void show_cells(void *user, uint64_t done, uint64_t total)
{
    run_state *run = user;
    double steps_done = (double)run->step + (total ? (double)done / (double)total : 1);
    progress_show(&run->bar, steps_done / (double)run->work.steps);
}

static ashlar_status run_steps(run_state *run)
{
    workload *work = &run->work;
    const ashlar_async queued = {.struct_size = sizeof queued};
    ashlar_traversal tuned[2]; /* of even and odd steps, whose layouts may differ */
    bool streamed = work->set.streamed;
    work->launch.progress = streamed ? show_cells : NULL;
    work->launch.user = run;
    for (; run->step < work->steps; run->step++) {
        if (run->step)
            workload_swap(work);
        if (run->step < 2)
            COMMAND_TRY(ashlar_tuned_traversal(work->kernel, &work->launch, &tuned[run->step]));
        work->launch.traversal = tuned[run->step % 2];
        COMMAND_TRY(ashlar_launch(work->kernel, &work->launch, streamed ? NULL : &queued));
        if ((run->step + 1) % STEPS_A_WAIT == 0) {
            COMMAND_TRY(ashlar_finish(work->set.context, NULL));
            show_cells(run, 1, 1);
        }
    }
    return ashlar_finish(work->set.context, NULL);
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
        {"verbose", NULL, option_flag, &verbose, "report devices, storage, time and traffic", 'v'},
        {0}};
    COMMAND_TRY(workload_parse(
        work, argc, argv,
        "Runs a kernel on arrays from files, which bind to its parameters by name. Several\n"
        "devices share the arrays, and arrays too large for the devices stream through them.",
        options));
    COMMAND_TRY(workload_load(work));
    run->bar = progress_begin();
    ashlar_status status = run_steps(run);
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
