/* `ashlar tune`: measures which layouts and traversals suit a kernel and its data. */
#include "tools/tune.h"

#include "tools/workload.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_TRIED 256
/* The first step, then the even and the odd ones, which read what a step before them wrote. */
#define KINDS_OF_STEP 3

typedef struct tune_state {
    workload work;
    ashlar_tune_params params;
    const char *tried[MAX_TRIED];
    ashlar_array *fixed[ASHLAR_MAX_BINDINGS];
    ashlar_arg args[KINDS_OF_STEP][ASHLAR_MAX_BINDINGS + VALUE_LIST_MAX];
    ashlar_launch_params steps[KINDS_OF_STEP];
    ashlar_tune_launch launches[KINDS_OF_STEP];
    ashlar_tuning *tuning;
    tune_report report;
} tune_state;

static ashlar_status option_number(void *target, const char *text)
{
    char *end;
    double number = *(double *)target = strtod(text, &end);
    return !*end && number > 0 && isfinite(number) ? ASHLAR_OK
                                                   : COMMAND_WRONG("expected a number above 0");
}

static ashlar_status option_try(void *target, const char *text)
{
    tune_state *tune = target;
    if (tune->params.layout_count == MAX_TRIED)
        return COMMAND_WRONG("there can be at most %d layouts to try", MAX_TRIED);
    tune->tried[tune->params.layout_count++] = text;
    return ASHLAR_OK;
}

static void show_candidate(void *user, const char *layouts)
{
    (void)user;
    fprintf(stderr, "trying %s\n", layouts);
}

static void find_fixed(tune_state *tune)
{
    const array_set *set = &tune->work.set;
    for (const file_array *one = set->arrays; one < set->arrays + set->count; one++)
        if (command_untuned(per_array_get(&set->layout, one->file.name)))
            tune->fixed[tune->params.fixed_count++] = one->array;
    tune->report.fixed_any = tune->params.fixed_count > 0;
    tune->report.fixed_all = tune->params.fixed_count == (size_t)set->count;
}

static void list_launches(tune_state *tune)
{
    workload *work = &tune->work;
    const int64_t counts[KINDS_OF_STEP] = {1, work->steps / 2, (work->steps - 1) / 2};
    for (size_t i = 0; i < KINDS_OF_STEP && counts[i]; i++) {
        for (size_t arg = 0; arg < work->launch.arg_count; arg++)
            tune->args[i][arg] = work->args[arg];
        tune->steps[i] = work->launch;
        tune->steps[i].args = tune->args[i];
        tune->launches[tune->params.launch_count++] = (ashlar_tune_launch){
            sizeof *tune->launches, work->kernel, &tune->steps[i], (double)counts[i]};
        if (work->steps > 1)
            workload_swap(work);
    }
}

static ashlar_status make_report(tune_state *tune)
{
    tune_report *report = &tune->report;
    ashlar_kernel_info kernel = {.struct_size = sizeof kernel};
    COMMAND_TRY(ashlar_kernel_describe(tune->work.kernel, &kernel));
    report->kernel = kernel.name;
    report->launch_count = tune->params.launch_count;
    if (kernel.driving_array)
        report->rank = array_set_find(&tune->work.set, kernel.driving_array)->params.shape.rank;
    return tune_report_read(report, tune->tuning, tune->work.set.context);
}

static ashlar_status tune_kernel(tune_state *tune, int argc, char **argv)
{
    ashlar_tune_params *params = &tune->params;
    bool json = false, verbose = false;
    const char *chart = NULL;
    const option_row options[] = {
        {"time", "SECONDS", option_number, &params->time_limit_s, "for the search; 15 by default"},
        {"max-storage", "RATIO", option_number, &params->max_storage_ratio,
         "the most that a layout may take over linear; 1.5"},
        {"tolerance", "X", option_number, &params->tolerance, "let floats differ from linear's"},
        {"try", "SPEC", option_try, tune, "try only linear and these layouts"},
        {"exhaustive", NULL, option_flag, &params->exhaustive, "try every traversal; it is slow"},
        {"no-cache", NULL, option_flag, &params->no_cache, "do not keep the pick for auto"},
        {"json", NULL, option_flag, &json, "print the report as JSON"},
        {"chart", "FILE", option_text, &chart, "also draw it as SVG", 'o'},
        {"verbose", NULL, option_flag, &verbose, "name each candidate, also with no terminal", 'v'},
        {0}};
    COMMAND_TRY(workload_parse(
        &tune->work, argc, argv,
        "Measures which layouts and traversals run a kernel fastest, and keeps the pick for\n"
        "'run --layout auto'. An array with a --layout keeps it. No array's file is written.",
        options));
    if (workload_is_chain(&tune->work))
        return COMMAND_WRONG("--kernel %s: tune one kernel at a time", tune->work.kernel_name);
    if (chart)
        COMMAND_TRY(array_check_destination(chart));
    tune->work.untuned = tune->work.set.saves_nothing = true;
    COMMAND_TRY(workload_load(&tune->work));
    /* Checked mode would be measured too, so one launch has it for all. */
    if (tune->work.launch.checked)
        COMMAND_TRY(ashlar_launch(tune->work.kernel, &tune->work.launch, NULL));
    tune->work.launch.checked = false;
    find_fixed(tune);
    list_launches(tune);
    params->struct_size = sizeof *params;
    params->launches = tune->launches;
    params->fixed = tune->fixed;
    params->layouts = tune->tried;
    params->progress = verbose || isatty(STDERR_FILENO) ? show_candidate : NULL;
    COMMAND_TRY(ashlar_tune(params, &tune->tuning));
    COMMAND_TRY(make_report(tune));
    (json ? tune_print_json : tune_print_table)(&tune->report);
    return chart ? svg_write(chart, tune_draw_chart, &tune->report) : ASHLAR_OK;
}

int command_tune(int argc, char **argv)
{
    tune_state *tune = calloc(1, sizeof *tune);
    if (!tune)
        return command_report(COMMAND_NO_MEMORY());
    int exit_status = command_report(tune_kernel(tune, argc, argv));
    free(tune->report.candidates);
    ashlar_tuning_release(tune->tuning);
    workload_release(&tune->work);
    free(tune);
    return exit_status;
}
