/* `ashlar devices`: lists the machine's devices. */
#include "tools/options.h"

#include <inttypes.h>

static const char *const kinds[] = {
    [ASHLAR_DEVICE_OTHER] = "other", [ASHLAR_DEVICE_CPU] = "cpu", [ASHLAR_DEVICE_GPU] = "gpu"};

static void print_text(int index, const ashlar_device_info *device)
{
    printf("%d: %s (%s)\n", index, device->name, kinds[device->kind]);
    printf("   platform       %s, driver %s\n", device->platform, device->driver);
    printf("   version        %s\n", device->version);
    printf("   compute units  %u\n", device->compute_units);
    printf("   memory         %s%s\n", command_size(device->memory_bytes).text,
           device->unified ? ", shared with the host" : "");
    printf("   one buffer     %s, aligned to %zu B\n", command_size(device->max_alloc_bytes).text,
           device->alignment_bytes);
    printf("   work-group     %zu items, %s of local memory\n", device->max_group_items,
           command_size(device->local_bytes).text);
    printf("   arguments      %s\n", command_size(device->max_argument_bytes).text);
    printf("   f64            %s\n", device->has_f64 ? "yes" : "no");
}

static void print_json(int index, const ashlar_device_info *device)
{
    const char *const texts[][2] = {{"name", device->name},
                                    {"kind", kinds[device->kind]},
                                    {"platform", device->platform},
                                    {"driver", device->driver},
                                    {"version", device->version}};
    printf("%s{\"index\": %d", index ? ",\n " : "[", index);
    for (size_t i = 0; i < COMMAND_COUNT(texts); i++) {
        printf(", \"%s\": ", texts[i][0]);
        command_print_json(stdout, texts[i][1]);
    }
    printf(", \"compute_units\": %u, \"memory_bytes\": %" PRIu64 ", \"max_alloc_bytes\": %" PRIu64
           ", \"local_bytes\": %" PRIu64 ", \"alignment_bytes\": %zu, \"max_group_items\": %zu"
           ", \"max_argument_bytes\": %zu, \"unified\": %s, \"has_f64\": %s}",
           device->compute_units, device->memory_bytes, device->max_alloc_bytes,
           device->local_bytes, device->alignment_bytes, device->max_group_items,
           device->max_argument_bytes, device->unified ? "true" : "false",
           device->has_f64 ? "true" : "false");
}

static ashlar_status list_devices(int argc, char **argv)
{
    bool json = false;
    const option_row options[] = {{"json", NULL, option_flag, &json, "print a JSON array"}, {0}};
    const option_usage usage = {
        "[--json]", "Lists the OpenCL devices, with the indexes that --device takes.", {options}};
    COMMAND_TRY(options_parse(argc, argv, &usage, NULL));
    int count;
    COMMAND_TRY(ashlar_device_count(NULL, &count));
    for (int index = 0; index < count; index++) {
        ashlar_device_info device = {.struct_size = sizeof device};
        COMMAND_TRY(ashlar_device_describe(NULL, index, &device));
        (json ? print_json : print_text)(index, &device);
    }
    if (json)
        puts("]");
    return ASHLAR_OK;
}

int command_devices(int argc, char **argv)
{
    return command_report(list_devices(argc, argv));
}
