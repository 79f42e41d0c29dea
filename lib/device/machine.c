/* Finds the machine's devices and reads their limits. */
#include "lib/device/machine.h"

#include "lib/base/number.h"
#include "lib/device/process.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PLATFORMS 64
#define MAX_PLATFORM_DEVICES 256
#define MAX_DIMENSIONS 16

#define ADVICE \
    "install your GPU's OpenCL driver, or PoCL for the CPU (pocl-opencl-icd on Debian and Ubuntu)"

#define QUERY(id, what, value) \
    ash_opencl(clGetDeviceInfo(id, what, sizeof(value), &(value), NULL), "clGetDeviceInfo")

/* Some drivers pad their names with blanks. */
static void copy_trimmed(char *to, size_t bytes, const char *from)
{
    snprintf(to, bytes, "%s", from + strspn(from, " "));
    for (size_t length = strlen(to); length > 0 && to[length - 1] == ' '; length--)
        to[length - 1] = '\0';
}

static ashlar_status read_name(cl_device_id id, cl_device_info what, char *name, size_t bytes)
{
    char *text = NULL;
    ashlar_status status = ash_device_text(id, what, &text);
    if (status == ASHLAR_OK)
        copy_trimmed(name, bytes, text);
    free(text);
    return status;
}

static ashlar_status read_platform_name(cl_platform_id platform, char *name, size_t bytes)
{
    char text[1024] = "";
    ASH_TRY(ash_opencl(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text - 1, text, NULL),
                       "clGetPlatformInfo"));
    copy_trimmed(name, bytes, text);
    return ASHLAR_OK;
}

/* A simulator such as Oclgrind claims to be both. */
static ashlar_device_kind kind_of(cl_device_type type)
{
    switch (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) {
    case CL_DEVICE_TYPE_CPU:
        return ASHLAR_DEVICE_CPU;
    case CL_DEVICE_TYPE_GPU:
        return ASHLAR_DEVICE_GPU;
    default:
        return ASHLAR_DEVICE_OTHER;
    }
}

static ashlar_status describe(cl_device_id id, cl_platform_id platform, ashlar_device_info *info)
{
    cl_device_type type = 0;
    cl_uint alignment_bits = 0;
    cl_bool unified = CL_FALSE;
    cl_uint f64_width = 0;
    *info = (ashlar_device_info){.struct_size = sizeof *info, .cl_device = id};
    ASH_TRY(read_name(id, CL_DEVICE_NAME, info->name, sizeof info->name));
    ASH_TRY(read_name(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver));
    ASH_TRY(read_name(id, CL_DEVICE_VERSION, info->version, sizeof info->version));
    ASH_TRY(read_platform_name(platform, info->platform, sizeof info->platform));
    ASH_TRY(QUERY(id, CL_DEVICE_TYPE, type));
    ASH_TRY(QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units));
    ASH_TRY(QUERY(id, CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes));
    ASH_TRY(QUERY(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, info->max_alloc_bytes));
    ASH_TRY(QUERY(id, CL_DEVICE_LOCAL_MEM_SIZE, info->local_bytes));
    ASH_TRY(QUERY(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits));
    ASH_TRY(QUERY(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, info->max_group_items));
    ASH_TRY(QUERY(id, CL_DEVICE_MAX_PARAMETER_SIZE, info->max_argument_bytes));
    ASH_TRY(QUERY(id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified));
    ASH_TRY(QUERY(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, f64_width));
    info->kind = kind_of(type);
    info->alignment_bytes = ASH_MAX(alignment_bits / 8, 1);
    info->unified = unified;
    info->has_f64 = f64_width > 0;
    return ASHLAR_OK;
}

ashlar_status ash_device_probe(cl_device_id id, ash_device *device)
{
    cl_platform_id platform = NULL;
    size_t max_item_sizes[MAX_DIMENSIONS] = {1, 1, 1};
    ASH_TRY(ash_device_platform(id, &platform));
    ASH_TRY(describe(id, platform, &device->info));
    ASH_TRY(QUERY(id, CL_DEVICE_ADDRESS_BITS, device->address_bits));
    ASH_TRY(QUERY(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, max_item_sizes));
    memcpy(device->max_item_sizes, max_item_sizes, sizeof device->max_item_sizes);
    return ash_quirks_find(&device->info, platform, &device->quirks);
}

/* A driver that cannot list its devices must not hide those of others, so that is only noted. */
static ashlar_status scan_platform(ash_machine *machine, cl_platform_id platform, cl_int *failure)
{
    cl_device_id ids[MAX_PLATFORM_DEVICES];
    cl_uint count = 0;
    cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_PLATFORM_DEVICES, ids, &count);
    if (code != CL_SUCCESS && code != CL_DEVICE_NOT_FOUND)
        *failure = code;
    if (code != CL_SUCCESS || count == 0)
        return ASHLAR_OK;
    count = ASH_MIN(count, MAX_PLATFORM_DEVICES);
    ashlar_device_info *devices =
        realloc(machine->devices, ((size_t)machine->count + count) * sizeof *devices);
    if (!devices)
        return ASH_FAIL_MEMORY();
    machine->devices = devices;
    for (cl_uint i = 0; i < count; i++)
        ASH_TRY(describe(ids[i], platform, &devices[machine->count++]));
    return ASHLAR_OK;
}

ashlar_status ash_machine_scan(ash_machine *machine)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    *machine = (ash_machine){0};
    ASH_TRY(ash_process_start());
    cl_int code = clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR || (code == CL_SUCCESS && count == 0))
        return ASH_FAIL(ASHLAR_ERROR_NO_DEVICE, "no OpenCL driver was found; " ADVICE);
    ASH_TRY(ash_opencl(code, "clGetPlatformIDs"));
    for (cl_uint i = 0; i < ASH_MIN(count, MAX_PLATFORMS); i++)
        ASH_TRY(scan_platform(machine, platforms[i], &code));
    if (machine->count > 0)
        return ASHLAR_OK;
    ASH_TRY(ash_opencl(code, "clGetDeviceIDs"));
    char name[128];
    ASH_TRY(read_platform_name(platforms[0], name, sizeof name));
    return ASH_FAIL(ASHLAR_ERROR_NO_DEVICE,
                    "found the OpenCL driver \"%s\"%s, but no device; " ADVICE, name,
                    count > 1 ? " and others" : "");
}
