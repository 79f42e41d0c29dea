/* The one table of how drivers differ. */
#include "lib/device/quirks.h"

#include "lib/base/number.h"

#include <stdlib.h>
#include <string.h>

#define PAGE_BYTES 4096
#define POCL "Portable Computing Language"

/* The first row that fits a device holds for it. */
static const struct quirk_row {
    const char *platform; /* part of its name */
    ashlar_device_kind kind;
    bool runs_on_cores;
    size_t host_alignment_bytes; /* where the device also reports unified memory */
    bool shares_markers;
    const char *build_options;
} rows[] = {
    /* Runs kernels on the pointer as given, and takes it to suit the widest vector. */
    {POCL, ASHLAR_DEVICE_CPU, true, 128},
    /* A work-item costs a loop iteration at best, and only loops are sure to be vectorised. */
    {"", ASHLAR_DEVICE_CPU, true, PAGE_BYTES},
    /* Keeps a copy of a host pointer's memory on the device, even on integrated parts. An event
     * and a flush double a small launch's cost, and a kernel's fault ruins the whole cl_context. */
    {"NVIDIA", ASHLAR_DEVICE_GPU, false, 0, true},
    /* Integrated GPUs use at best whole pages in place, and silently copy anything else. */
    {"", ASHLAR_DEVICE_GPU, false, PAGE_BYTES},
    /* Cannot run the marks that LLVM leaves on inlining a `restrict` or a returned struct. */
    {"Oclgrind", ASHLAR_DEVICE_OTHER, .build_options = "-fno-inline -Dalways_inline=noinline"},
    /* Simulators and accelerators have memory of their own. */
    {"", ASHLAR_DEVICE_OTHER, false, 0},
};

static ashlar_status find_extensions(const ashlar_device_info *info, cl_platform_id platform,
                                     ash_quirks *quirks)
{
    char *extensions = NULL;
    ashlar_status status = ash_device_text(info->cl_device, CL_DEVICE_EXTENSIONS, &extensions);
    if (status == ASHLAR_OK && strstr(extensions, "cl_nv_create_buffer")) {
        void *address = clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV");
        memcpy(&quirks->create_buffer_nv, &address, sizeof address);
    }
    free(extensions);
    return status;
}

ashlar_status ash_quirks_find(const ashlar_device_info *info, cl_platform_id platform,
                              ash_quirks *quirks)
{
    for (size_t i = 0; i < ASH_COUNT(rows); i++)
        if (rows[i].kind == info->kind && strstr(info->platform, rows[i].platform)) {
            quirks->loops_cells = quirks->moves_in_loops = rows[i].runs_on_cores;
            quirks->transfers_on_cores = quirks->prefers_wide_indexes = rows[i].runs_on_cores;
            quirks->host_alignment_bytes = info->unified ? rows[i].host_alignment_bytes : 0;
            quirks->shares_markers = rows[i].shares_markers;
            quirks->build_options = rows[i].build_options;
            break;
        }
    /* For any kind of device, PoCL rewrites a file of its cache that others may be reading, names
     * such files by the preprocessed source and never evicts them, and asserts that it has memory.
     */
    bool is_pocl = strstr(info->platform, POCL) != NULL;
    quirks->builds_collide = quirks->rereads_includes = quirks->aborts_without_memory = is_pocl;
    /* With this flag it allocates at once, where it can still fail. */
    if (is_pocl && info->kind == ASHLAR_DEVICE_CPU)
        quirks->buffer_flags = CL_MEM_ALLOC_HOST_PTR;
    /* Rusticl 25 sums wrongly where the function that merges two tallies is always_inline. */
    if (strstr(info->platform, "rusticl"))
        quirks->build_options = "-Dalways_inline=";
    return find_extensions(info, platform, quirks);
}
