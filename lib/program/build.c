/* Compiles programs, and saves and loads their binaries. */
#include "lib/program/build.h"

#include "lib/base/number.h"
#include "lib/device/process.h"
#include "lib/program/build_log.h"
#include "lib/program/cache.h"
#include "lib/program/include_folders.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* What PoCL allocates, unchecked, to tell the size of a binary. */
#define SIZING_BYTES ((uint64_t)256 << 20)

void ash_build_clear(ash_build *build)
{
    if (build->handle)
        clReleaseProgram(build->handle);
    ash_binary_clear(&build->binary);
    free(build->data);
    *build = (ash_build){0};
}

/* The key cannot tell when an included file changes. */
static bool may_include(const char *source, const char *options)
{
    for (const char *word = strstr(source, "include"); word; word = strstr(word + 1, "include"))
        for (const char *c = word; c > source && c[-1] != '\n'; c--)
            if (c[-1] == '#')
                return true;
    return strstr(options, "-include") != NULL;
}

static ashlar_status refuse_source(const ash_device *device, cl_program program, const char *source,
                                   const ash_include_folders *folders, cl_int code)
{
    cl_device_id id = device->info.cl_device;
    size_t bytes = 0;
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (!log)
        return ASH_FAIL_MEMORY();
    clGetProgramBuildInfo(program, id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    ashlar_text renamed = {0};
    ash_include_folders_rename(folders, &renamed, log);
    ashlar_text renumbered = {0};
    ash_build_log_renumber(&renumbered, renamed.failed ? log : renamed.data, source);
    ashlar_fail(ASHLAR_ERROR_BUILD, "%s on %s:\n%s",
                code == CL_INVALID_BUILD_OPTIONS ? "the build options are not valid"
                                                 : "the kernel does not compile",
                device->info.name, renumbered.failed ? log : renumbered.data);
    ash_error_set_opencl_code(code);
    free(renumbered.data);
    free(renamed.data);
    free(log);
    return ASHLAR_ERROR_BUILD;
}

static ashlar_status compile(ash_device *device, const char *source,
                             const ash_include_folders *folders, ash_build *build)
{
    ASH_TRY(ash_process_check_memory(device, 0));
    const char *options = folders->options.data;
    cl_int code = CL_SUCCESS;
    build->handle = clCreateProgramWithSource(device->info.cl_context, 1, &source, NULL, &code);
    ASH_TRY(ash_opencl(code, "clCreateProgramWithSource"));
    code = clBuildProgram(build->handle, 1, &device->info.cl_device, options, NULL, NULL);
    if (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BUILD_OPTIONS)
        return refuse_source(device, build->handle, source, folders, code);
    ASH_TRY(ash_opencl(code, "clBuildProgram"));
    device->programs_built++;
    ashlar_text binary = {0};
    ashlar_status status = ash_binary_describe(build->handle, &binary);
    build->data = binary.data;
    ASH_TRY(status);
    return ash_binary_parse(binary.data, binary.length, &build->binary);
}

/* A program lists a binary for each device of its context, and only ours has one. Its place is
 * found by that, as drivers disagree on how they list sub-devices. */
static void save(ash_device *device, const char *key, const ash_build *build)
{
    size_t sizes[ASHLAR_MAX_DEVICES] = {0};
    unsigned char *binaries[ASHLAR_MAX_DEVICES] = {0};
    size_t listed_bytes = 0;
    if (ash_process_check_memory(device, SIZING_BYTES) != ASHLAR_OK ||
        clGetProgramInfo(build->handle, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes,
                         &listed_bytes) != CL_SUCCESS)
        return;
    size_t count = listed_bytes / sizeof *sizes;
    size_t ours = 0;
    size_t built = 0;
    for (size_t i = 0; i < count; i++)
        if (sizes[i] > 0) {
            ours = i;
            built++;
        }
    size_t head_bytes = (size_t)((const char *)build->binary.code - build->data);
    unsigned char *binary = built == 1 ? malloc(head_bytes + sizes[ours]) : NULL;
    if (!binary)
        return;
    memcpy(binary, build->data, head_bytes);
    binaries[ours] = binary + head_bytes;
    if (clGetProgramInfo(build->handle, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries,
                         NULL) == CL_SUCCESS)
        ash_cache_write(device->context, key, binary, head_bytes + sizes[ours]);
    free(binary);
}

static bool load(ash_device *device, const char *key, const char *options, ash_build *build)
{
    void *data = NULL;
    size_t bytes = 0;
    if (!ash_cache_read(key, &data, &bytes))
        return false;
    build->data = data;
    if (ash_binary_parse(data, bytes, &build->binary) != ASHLAR_OK)
        return false;
    cl_int code = CL_SUCCESS;
    build->handle =
        clCreateProgramWithBinary(device->info.cl_context, 1, &device->info.cl_device,
                                  &build->binary.code_bytes, &build->binary.code, NULL, &code);
    return code == CL_SUCCESS && clBuildProgram(build->handle, 1, &device->info.cl_device, options,
                                                NULL, NULL) == CL_SUCCESS;
}

/* Leaves the build clear on a miss. */
static bool try_load(ash_device *device, const char *key, const char *options, ash_build *build)
{
    bool loaded = load(device, key, options, build);
    if (loaded)
        device->programs_loaded++;
    else
        ash_build_clear(build);
    return loaded;
}

static ashlar_status load_or_compile(ash_device *device, const char *source,
                                     const ash_include_folders *folders, const char *key,
                                     ash_build *build)
{
    const char *options = folders->options.data;
    bool kept = !may_include(source, options);
    if (kept && try_load(device, key, options, build))
        return ASHLAR_OK;
    int lock = device->quirks.builds_collide ? ash_cache_lock(key) : -1;
    ashlar_status status = ASHLAR_OK;
    bool saved_meanwhile = kept && lock >= 0 && try_load(device, key, options, build);
    if (!saved_meanwhile) {
        status = compile(device, source, folders, build);
        if (kept && status == ASHLAR_OK)
            save(device, key, build);
    }
    ash_cache_unlock(key, lock);
    return status;
}

/* A stamp would only have a driver that needs none keep the same program once more for each run. */
static void add_source(ashlar_text *key, const ash_device *device, const char *source)
{
    const char *stamp = device->quirks.rereads_includes ? strstr(source, "\n" ASH_STAMP) : NULL;
    if (stamp) {
        ashlar_text_add(key, "%.*s", (int)(stamp - source), source);
        source = stamp + 1 + strcspn(stamp + 1, "\n");
    }
    ashlar_text_add(key, "%s", source);
}

ashlar_status ash_build_program(ash_device *device, const char *source, const char *options,
                                ash_build *build)
{
    const ashlar_device_info *info = &device->info;
    ashlar_text all_options = {0};
    ashlar_text key = {0};
    ashlar_text_add(&all_options, "-cl-kernel-arg-info%s%s", *options ? " " : "", options);
    if (device->quirks.build_options)
        ashlar_text_add(&all_options, " %s", device->quirks.build_options);
    ashlar_text_add(&key, "program 2\n%s\n%s\n%s\n%s\n%zu %s\n", info->platform, info->name,
                    info->driver, info->version, all_options.length,
                    all_options.failed ? "" : all_options.data);
    add_source(&key, device, source);
    /* Sources that differ only in comments or line marks are one program to the driver, unless
     * their options differ too. */
    if (device->quirks.builds_collide && !key.failed)
        ashlar_text_add(&all_options, " -DASH_KEY_%016" PRIx64,
                        ash_digest(ASH_DIGEST_START, key.data, key.length));
    ashlar_status status = ash_text_status(all_options.failed ? &all_options : &key);
    ash_include_folders folders = {0};
    if (status == ASHLAR_OK)
        status = ash_include_folders_open(&folders, all_options.data);
    if (status == ASHLAR_OK)
        status = load_or_compile(device, source, &folders, key.data, build);
    ash_include_folders_close(&folders);
    if (status != ASHLAR_OK)
        ash_build_clear(build);
    free(key.data);
    free(all_options.data);
    return status;
}
