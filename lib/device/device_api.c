/* What users ask of a device: its description, counters and budget. */
#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/device/context.h"
#include "lib/device/machine.h"

#include <stdlib.h>

ashlar_status ashlar_device_count(ashlar_context *context, int *count)
{
    ASH_NEED(count);
    if (context) {
        *count = context->device_count;
        return ASHLAR_OK;
    }
    ash_machine machine;
    ashlar_status status = ash_machine_scan(&machine);
    *count = status == ASHLAR_OK ? machine.count : 0;
    free(machine.devices);
    return status;
}

ashlar_status ashlar_device_describe(ashlar_context *context, int device, ashlar_device_info *info)
{
    if (context) {
        ash_device *found = NULL;
        ASH_TRY(ash_context_device(context, device, &found));
        return ASH_WRITE_INFO(info, &found->info);
    }
    ash_machine machine;
    ashlar_status status = ash_machine_scan(&machine);
    if (status == ASHLAR_OK && (device < 0 || device >= machine.count))
        status = ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no device %d: the machine has %d",
                          device, machine.count);
    if (status == ASHLAR_OK)
        status = ASH_WRITE_INFO(info, &machine.devices[device]);
    free(machine.devices);
    return status;
}

ashlar_status ashlar_device_get_stats(ashlar_context *context, int device,
                                      ashlar_device_stats *stats)
{
    ash_device *found = NULL;
    ASH_TRY(ash_context_device(context, device, &found));
    ashlar_device_stats ours = {.budget_bytes = found->budget_bytes,
                                .reserved_bytes = found->reserved_bytes,
                                .peak_bytes = found->peak_bytes,
                                .uploaded_bytes = found->uploaded_bytes,
                                .downloaded_bytes = found->downloaded_bytes,
                                .programs_built = found->programs_built,
                                .programs_loaded = found->programs_loaded,
                                .tiles = found->tiles};
    return ASH_WRITE_INFO(stats, &ours);
}

ashlar_status ashlar_device_set_budget(ashlar_context *context, int device, uint64_t budget_bytes)
{
    ash_device *found = NULL;
    ASH_TRY(ash_context_device(context, device, &found));
    uint64_t memory_bytes = found->info.memory_bytes;
    found->budget_bytes = budget_bytes ? ASH_MIN(budget_bytes, memory_bytes) : memory_bytes;
    return ASHLAR_OK;
}
