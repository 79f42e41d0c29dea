/* `ashlar bench`: picks cases, and gives each a context. */
#include "tools/bench/harness.h"
#include "tools/options.h"

#include <string.h>
#include <strings.h>

#define BENCH_CASE(name) extern const bench_case bench_##name;
#include "tools/bench/cases.inc"
#undef BENCH_CASE

static const bench_case *const cases[] = {
#define BENCH_CASE(name) &bench_##name,
#include "tools/bench/cases.inc"
    NULL};

typedef struct request {
    const char *device;
    const char *variant;
    bool json;
    bool small;
    bool list;
    int printed; /* results so far */
} request;

static void print_cases(void)
{
    for (size_t i = 0; cases[i]; i++)
        printf("%-16s %s\n", cases[i]->name, cases[i]->summary);
}

static void print_more_help(void)
{
    puts("\nCases:");
    print_cases();
}

static const bench_case *find_case(const char *name)
{
    size_t i = 0;
    while (cases[i] && strcasecmp(cases[i]->name, name) != 0)
        i++;
    return cases[i];
}

static ashlar_status run_in_context(const bench_case *chosen, const request *asked, bench *rig)
{
    BENCH_TRY(ashlar_context_create(ASHLAR_PARAMS(ashlar_context_params, .devices = asked->device),
                                    &rig->context));
    BENCH_TRY(ashlar_device_describe(rig->context, 0, &rig->device));
    BENCH_TRY(ashlar_queue_get_cl(rig->context, NULL, 0, &rig->queue));
    BENCH_TRY(bench_opencl(clGetDeviceInfo(rig->device.cl_device, CL_DEVICE_MAX_WORK_ITEM_SIZES,
                                           sizeof rig->max_item_sizes, rig->max_item_sizes, NULL),
                           "clGetDeviceInfo"));
    rig->gpu = rig->device.kind == ASHLAR_DEVICE_GPU;
    rig->edge = asked->small ? 32 : rig->gpu ? 1024 : 512;
    return chosen->run(rig);
}

static int run_case(const bench_case *chosen, request *asked)
{
    regex_t pattern;
    bool is_pattern = regcomp(&pattern, asked->variant, REG_EXTENDED | REG_NOSUB) == 0;
    bench_harness harness = {.name = chosen->name,
                             .variant = asked->variant,
                             .pattern = is_pattern ? &pattern : NULL,
                             .json = asked->json};
    bench rig = {
        .device.struct_size = sizeof rig.device, .small = asked->small, .harness = &harness};
    ashlar_status status = run_in_context(chosen, asked, &rig);
    if (status != ASHLAR_OK)
        command_report(ashlar_fail(status, "%s: %s", chosen->name, ashlar_error_message()));
    asked->printed += harness.printed;
    bench_harness_clear(&harness);
    ashlar_context_release(rig.context);
    if (is_pattern)
        regfree(&pattern);
    return status != ASHLAR_OK;
}

static ashlar_status parse(int argc, char **argv, request *asked, char ***names)
{
    const option_row options[] = {
        {"json", NULL, option_flag, &asked->json, "print one JSON object a line"},
        {"device", "D", option_text, &asked->device, "gpu, cpu, an index or part of a name"},
        {"variant", "TEXT", option_text, &asked->variant,
         "only variants that contain TEXT, or match it as a regex"},
        {"small", NULL, option_flag, &asked->small, "tiny sizes, to test that the cases work"},
        {"list", NULL, option_flag, &asked->list, "list the cases"},
        {0}};
    const option_usage usage = {
        "[CASE...] [options]",
        "Prints Ashlar's speed over a baseline's, for the cases named or for all. The two take\n"
        "turns after a warm-up, their medians are compared, and the result is checked.",
        {options},
        .any_operands = true,
        .more_help = print_more_help};
    BENCH_TRY(options_parse(argc, argv, &usage, names));
    for (char **name = *names; *name; name++)
        if (!find_case(*name))
            return COMMAND_WRONG("unknown case '%s'; see 'ashlar bench --list'", *name);
    return ASHLAR_OK;
}

int command_bench(int argc, char **argv)
{
    request asked = {.variant = ""};
    char **names;
    ashlar_status status = parse(argc, argv, &asked, &names);
    if (status != ASHLAR_OK)
        return command_report(status);
    if (asked.list) {
        print_cases();
        return 0;
    }
    int failed = 0;
    for (size_t i = 0; *names ? names[i] != NULL : cases[i] != NULL; i++)
        failed |= run_case(*names ? find_case(names[i]) : cases[i], &asked);
    if (!failed && !asked.printed && *asked.variant)
        return command_report(
            COMMAND_WRONG("no variant's name contains or matches '%s'", asked.variant));
    return failed;
}
