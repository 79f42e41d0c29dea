/* Platforms, devices and contexts, as the layer shows them. */
#include "tests/strict/layer.h"

#include <stdlib.h>
#include <string.h>

#define F64_EXTENSION "cl_khr_fp64"
#define MAX_DIMENSIONS 16

static cl_int get_platform_ids(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    TRY(injected("clGetPlatformIDs"));
    return driver.clGetPlatformIDs(room, platforms, count);
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t room,
                                void *to, size_t *needed)
{
    TRY(injected("clGetPlatformInfo"));
    if (pretended.is_rusticl && name == CL_PLATFORM_NAME)
        return answer("rusticl", sizeof "rusticl", room, to, needed);
    return driver.clGetPlatformInfo(platform, name, room, to, needed);
}

/* What an extension's function makes would have no record. */
static void *get_extension(cl_platform_id platform, const char *name)
{
    (void)platform, (void)name;
    return NULL;
}

static cl_device_type real_type(cl_device_type type)
{
    if (!pretended.discrete || type == CL_DEVICE_TYPE_DEFAULT)
        return type;
    return type & CL_DEVICE_TYPE_GPU ? CL_DEVICE_TYPE_ALL : CL_DEVICE_TYPE_CUSTOM;
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    TRY(injected("clGetDeviceIDs"));
    /* Not every driver knows the type that stands for none. */
    if (pretended.discrete && real_type(type) == CL_DEVICE_TYPE_CUSTOM) {
        if (count)
            *count = 0;
        return CL_DEVICE_NOT_FOUND;
    }
    return driver.clGetDeviceIDs(platform, real_type(type), room, devices, count);
}

static cl_int describe(cl_device_id device, cl_device_info name, size_t room, void *to,
                       size_t *needed)
{
#define PRETEND(query, condition, type, value) \
    if (name == (query) && (condition)) \
    return answer(&(type){value}, sizeof(type), room, to, needed)
#define LIMIT(query, type, value) PRETEND(query, value, type, value)
    PRETEND(CL_DEVICE_IMAGE_SUPPORT, true, cl_bool, CL_FALSE);
    PRETEND(CL_DEVICE_TYPE, pretended.discrete, cl_device_type, CL_DEVICE_TYPE_GPU);
    PRETEND(CL_DEVICE_HOST_UNIFIED_MEMORY, pretended.discrete, cl_bool, pretended.claims_unified);
    PRETEND(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, pretended.lacks_f64, cl_uint, 0);
    PRETEND(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, pretended.lacks_f64, cl_uint, 0);
    PRETEND(CL_DEVICE_DOUBLE_FP_CONFIG, pretended.lacks_f64, cl_device_fp_config, 0);
    PRETEND(CL_DEVICE_LOCAL_MEM_TYPE, pretended.discrete, cl_device_local_mem_type, CL_LOCAL);
    LIMIT(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, pretended.memory_bytes);
    LIMIT(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, pretended.max_alloc_bytes);
    LIMIT(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, pretended.local_bytes);
    LIMIT(CL_DEVICE_MAX_PARAMETER_SIZE, size_t, pretended.argument_bytes);
    LIMIT(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, pretended.group_items);
    LIMIT(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, pretended.alignment_bytes << 3);
    LIMIT(CL_DEVICE_ADDRESS_BITS, cl_uint, pretended.address_bits);
    size_t most = pretended.item_sizes ? pretended.item_sizes : pretended.group_items;
    if (name == CL_DEVICE_MAX_WORK_ITEM_SIZES && most) {
        size_t items[3] = {most, most, most < 64 ? most : 64};
        return answer(items, sizeof items, room, to, needed);
    }
    TRY(driver.clGetDeviceInfo(device, name, room, to, needed));
    if (name == CL_DEVICE_EXTENSIONS && pretended.lacks_f64 && to && strstr(to, F64_EXTENSION))
        memset(strstr(to, F64_EXTENSION), ' ', strlen(F64_EXTENSION));
    return CL_SUCCESS;
}

void device_item_sizes(cl_device_id device, size_t sizes[3])
{
    size_t all[MAX_DIMENSIONS] = {0};
    describe(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof all, all, NULL);
    memcpy(sizes, all, 3 * sizeof *sizes);
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *to,
                              size_t *needed)
{
    TRY(injected("clGetDeviceInfo"));
    return describe(device, name, room, to, needed);
}

strict_device device_limits(cl_device_id device)
{
    strict_device limits = pretended;
#define ASK(query, member) describe(device, query, sizeof limits.member, &limits.member, NULL)
    ASK(CL_DEVICE_MAX_MEM_ALLOC_SIZE, max_alloc_bytes);
    ASK(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes);
    ASK(CL_DEVICE_MAX_PARAMETER_SIZE, argument_bytes);
    ASK(CL_DEVICE_MAX_WORK_GROUP_SIZE, group_items);
    ASK(CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bytes);
    ASK(CL_DEVICE_ADDRESS_BITS, address_bits);
    limits.alignment_bytes /= 8;
    return limits;
}

static void clear_context(record *head)
{
    context_record *context = (context_record *)head;
    free(context->synchronised.of_queue);
    free(context->polled.of_queue);
}

static cl_context add_context(cl_context handle)
{
    if (handle) {
        lock();
        record *context = record_add(CONTEXT, handle, sizeof(context_record), NULL);
        context->clear = clear_context;
        unlock();
    }
    return handle;
}

typedef void context_callback(const char *, const void *, size_t, void *);

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, context_callback *callback,
                                 void *user, cl_int *code)
{
    if (refused(injected("clCreateContext"), code))
        return NULL;
    return add_context(driver.clCreateContext(properties, count, devices, callback, user, code));
}

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, context_callback *callback,
                                           void *user, cl_int *code)
{
    if (refused(injected("clCreateContextFromType"), code))
        return NULL;
    return add_context(
        driver.clCreateContextFromType(properties, real_type(type), callback, user, code));
}

static cl_int get_context_info(cl_context context, cl_context_info name, size_t room, void *to,
                               size_t *needed)
{
    TRY(injected("clGetContextInfo"));
    return driver.clGetContextInfo(context, name, room, to, needed);
}

void install_devices(cl_icd_dispatch *table)
{
    table->clGetPlatformIDs = get_platform_ids;
    table->clGetPlatformInfo = get_platform_info;
    table->clGetExtensionFunctionAddressForPlatform = get_extension;
    table->clGetDeviceIDs = get_device_ids;
    table->clGetDeviceInfo = get_device_info;
    table->clCreateContext = create_context;
    table->clCreateContextFromType = create_context_from_type;
    table->clGetContextInfo = get_context_info;
}
