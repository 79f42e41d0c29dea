/* Programs, kernels, their arguments and their launches. */
#include "tests/strict/layer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARG_INFO "-cl-kernel-arg-info"

typedef struct program_record {
    record head;
    char *source; /* NULL if it was made from a binary */
    bool built;
    bool has_arg_info; /* as far as the spec promises */
} program_record;

typedef struct argument {
    bool writes; /* a pointer to global memory that is not const */
    size_t bytes, local_bytes;
    cl_mem buffer;
    uint64_t serial;
    const void *setter; /* the thread that has set it and not yet launched */
    const void *robbed; /* such a thread, whose value another has replaced */
} argument;

typedef struct kernel_record {
    record head;
    cl_uint count;
    argument arguments[];
} kernel_record;

static _Thread_local char this_thread;

static void clear_program(record *head)
{
    free(((program_record *)head)->source);
}

/* Takes over the source. */
static cl_program add_program(cl_context context, cl_program handle, char *source)
{
    lock();
    record *owner = handle ? record_need(CONTEXT, context, "making a program") : NULL;
    if (owner) {
        program_record *program = record_add(PROGRAM, handle, sizeof *program, owner);
        program->head.clear = clear_program;
        program->source = source;
    } else {
        free(source);
    }
    unlock();
    return handle;
}

static cl_program create_from_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *code)
{
    if (refused(injected("clCreateProgramWithSource"), code))
        return NULL;
    char *source = source_join(count, strings, lengths);
    cl_program handle =
        driver.clCreateProgramWithSource(context, 1, (const char *[]){source}, NULL, code);
    return add_program(context, handle, source);
}

static cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *code)
{
    if (refused(injected("clCreateProgramWithBinary"), code))
        return NULL;
    cl_program handle = driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries,
                                                         statuses, code);
    return add_program(context, handle, NULL);
}

/* The layer itself needs to know which parameters are const. */
static cl_int build(cl_program handle, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*callback)(cl_program, void *), void *user)
{
    TRY(injected("clBuildProgram"));
    TRY(check_may_block("clBuildProgram"));
    program_record *program = look_up(PROGRAM, handle, "clBuildProgram");
    if (!program)
        return CL_INVALID_PROGRAM;
    options = options ? options : "";
    if (program->source)
        TRY(source_check(program->source, options));
    bool asked = strstr(options, ARG_INFO);
    size_t bytes = strlen(options) + sizeof " " ARG_INFO;
    char *extended = grow(NULL, 0, bytes);
    snprintf(extended, bytes, "%s%s", options, asked ? "" : " " ARG_INFO);
    cl_int code = driver.clBuildProgram(handle, count, devices, extended, callback, user);
    free(extended);
    program->built = true;
    program->has_arg_info = asked && program->source;
    return code;
}

static cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void *to,
                               size_t *needed)
{
    TRY(injected("clGetProgramInfo"));
    return driver.clGetProgramInfo(program, name, room, to, needed);
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                             size_t room, void *to, size_t *needed)
{
    TRY(injected("clGetProgramBuildInfo"));
    return driver.clGetProgramBuildInfo(program, device, name, room, to, needed);
}

static bool may_write(cl_kernel kernel, cl_uint index)
{
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier type = 0;
    driver.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                              NULL);
    driver.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof type, &type,
                              NULL);
    return space == CL_KERNEL_ARG_ADDRESS_GLOBAL && !(type & CL_KERNEL_ARG_TYPE_CONST);
}

static cl_int check_program(const char *call, const program_record *program)
{
    TRY(injected(call));
    if (!program)
        return CL_INVALID_PROGRAM;
    return program->built ? CL_SUCCESS : report("%s comes before clBuildProgram", call);
}

static void add_kernel(cl_kernel handle, program_record *program)
{
    cl_uint count = 0;
    driver.clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    lock();
    kernel_record *kernel =
        record_add(KERNEL, handle, sizeof *kernel + count * sizeof(argument), program);
    kernel->count = count;
    for (cl_uint i = 0; i < count; i++)
        kernel->arguments[i].writes = may_write(handle, i);
    unlock();
}

static cl_kernel create_kernel(cl_program from, const char *name, cl_int *code)
{
    program_record *program = look_up(PROGRAM, from, "clCreateKernel");
    if (refused(check_program("clCreateKernel", program), code))
        return NULL;
    cl_kernel handle = driver.clCreateKernel(from, name, code);
    if (handle)
        add_kernel(handle, program);
    return handle;
}

static cl_int create_kernels(cl_program from, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    program_record *program = look_up(PROGRAM, from, "clCreateKernelsInProgram");
    TRY(check_program("clCreateKernelsInProgram", program));
    cl_uint made = 0;
    TRY(driver.clCreateKernelsInProgram(from, room, kernels, &made));
    for (cl_uint i = 0; kernels && i < made; i++)
        add_kernel(kernels[i], program);
    if (count)
        *count = made;
    return CL_SUCCESS;
}

static cl_int get_kernel_info(cl_kernel kernel, cl_kernel_info name, size_t room, void *to,
                              size_t *needed)
{
    TRY(injected("clGetKernelInfo"));
    return driver.clGetKernelInfo(kernel, name, room, to, needed);
}

static cl_int get_arg_info(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t room,
                           void *to, size_t *needed)
{
    TRY(injected("clGetKernelArgInfo"));
    kernel_record *kernel = look_up(KERNEL, handle, "clGetKernelArgInfo");
    if (!kernel || !((program_record *)kernel->head.parent)->has_arg_info)
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    return driver.clGetKernelArgInfo(handle, index, name, room, to, needed);
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                             size_t room, void *to, size_t *needed)
{
    TRY(injected("clGetKernelWorkGroupInfo"));
    TRY(driver.clGetKernelWorkGroupInfo(kernel, device, name, room, to, needed));
    if (name == CL_KERNEL_WORK_GROUP_SIZE && to && pretended.group_items &&
        *(size_t *)to > pretended.group_items)
        *(size_t *)to = pretended.group_items;
    return CL_SUCCESS;
}

/* A thread that fails to set an argument gives up the launch that it was preparing. */
static cl_int give_up(kernel_record *kernel, cl_int code)
{
    lock();
    for (argument *arg = kernel->arguments; arg < kernel->arguments + kernel->count; arg++)
        if (arg->setter == &this_thread)
            arg->setter = NULL;
    unlock();
    return code;
}

static cl_int set_arg(cl_kernel handle, cl_uint index, size_t bytes, const void *value)
{
    kernel_record *kernel = look_up(KERNEL, handle, "clSetKernelArg");
    if (!kernel)
        return CL_INVALID_KERNEL;
    cl_int code = injected("clSetKernelArg");
    if (code == CL_SUCCESS)
        code = driver.clSetKernelArg(handle, index, bytes, value);
    if (code != CL_SUCCESS)
        return give_up(kernel, code);
    cl_mem buffer = NULL;
    if (value && bytes == sizeof(cl_mem))
        memcpy(&buffer, value, bytes);
    lock();
    argument *arg = &kernel->arguments[index];
    const record *known = record_find(BUFFER, buffer);
    arg->buffer = known ? buffer : NULL;
    arg->serial = known ? known->serial : 0;
    arg->bytes = value ? bytes : sizeof(cl_mem);
    arg->local_bytes = value ? 0 : bytes;
    if (arg->robbed == &this_thread)
        arg->robbed = NULL;
    if (arg->setter && arg->setter != &this_thread)
        arg->robbed = arg->setter;
    arg->setter = &this_thread;
    unlock();
    return CL_SUCCESS;
}

/* Checks a launch's arguments, and adds the buffers among them to its command. */
static cl_int take_arguments(command *c, use *uses, kernel_record *kernel, size_t limit_bytes)
{
    size_t bytes = 0;
    for (cl_uint i = 0; i < kernel->count; i++) {
        argument *arg = &kernel->arguments[i];
        const record *buffer = record_find(BUFFER, arg->buffer);
        if (arg->robbed == &this_thread)
            return report("%s: another thread has set argument %u meanwhile", c->call, i);
        if (arg->buffer && (!buffer || buffer->serial != arg->serial))
            return report("%s: argument %u is a buffer that has been released", c->call, i);
        if (buffer)
            uses[c->use_count++] = (use){arg->buffer, arg->writes};
        arg->setter = NULL;
        bytes += arg->bytes;
    }
    if (bytes > limit_bytes)
        return report("%s has %zu bytes of arguments, past %zu", c->call, bytes, limit_bytes);
    return CL_SUCCESS;
}

/* One launch may not use a buffer and its sub-buffer, or two that overlap, unless it only reads. */
static cl_int check_aliases(const command *c)
{
    for (size_t i = 0; i < c->use_count; i++)
        for (size_t j = 0; j < i; j++) {
            const buffer_record *a = record_find(BUFFER, c->uses[i].buffer);
            const buffer_record *b = record_find(BUFFER, c->uses[j].buffer);
            if (a != b && a->root == b->root && (c->uses[i].writes || c->uses[j].writes) &&
                a->origin < b->origin + b->bytes && b->origin < a->origin + a->bytes)
                return report("%s writes one of two buffers that overlap", c->call);
        }
    return CL_SUCCESS;
}

typedef struct range {
    cl_uint dimensions;
    const size_t *offset, *global, *local;
} range;

static cl_int check_range(const char *call, const range *r, const strict_device *limits,
                          const size_t *item_sizes)
{
    size_t group_items = 1;
    for (cl_uint i = 0; i < r->dimensions; i++) {
        size_t global = r->global[i], local = r->local ? r->local[i] : 1;
        if (global == 0 || local == 0)
            return report("%s of size zero", call);
        if (global % local)
            return report("%s: the global size %zu is no multiple of %zu", call, global, local);
        if (limits->address_bits == 32 && global + (r->offset ? r->offset[i] : 0) > UINT32_MAX)
            return report("%s: the global size %zu passes a 32-bit size_t", call, global);
        group_items *= local;
    }
    if (group_items > limits->group_items)
        return report("%s has a work-group of %zu items", call, group_items);
    for (cl_uint i = 0; r->local && i < r->dimensions && i < 3; i++)
        if (r->local[i] > item_sizes[i])
            return report("%s has %zu items along dimension %u of a work-group, past %zu", call,
                          r->local[i], i, item_sizes[i]);
    return CL_SUCCESS;
}

static size_t count_local_arguments(const kernel_record *kernel)
{
    size_t bytes = 0;
    lock();
    for (cl_uint i = 0; i < kernel->count; i++)
        bytes += kernel->arguments[i].local_bytes;
    unlock();
    return bytes;
}

static cl_int run_launch(command *c, use *uses, kernel_record *kernel, const range *r)
{
    const queue_record *queue = look_up(QUEUE, c->queue, c->call);
    if (!queue)
        return CL_INVALID_COMMAND_QUEUE;
    strict_device limits = device_limits(queue->device);
    size_t item_sizes[3];
    device_item_sizes(queue->device, item_sizes);
    TRY(check_range(c->call, r, &limits, item_sizes));
    cl_ulong local_bytes = 0;
    driver.clGetKernelWorkGroupInfo(kernel->head.handle, queue->device, CL_KERNEL_LOCAL_MEM_SIZE,
                                    sizeof local_bytes, &local_bytes, NULL);
    /* NVIDIA's answer misses arguments that were set after it was first asked. */
    size_t local_arguments = count_local_arguments(kernel);
    if (local_bytes < local_arguments)
        local_bytes = local_arguments;
    if (local_bytes > limits.local_bytes)
        return report("%s needs %zu bytes of local memory", c->call, (size_t)local_bytes);
    lock();
    cl_int code = take_arguments(c, uses, kernel, limits.argument_bytes);
    if (code == CL_SUCCESS)
        code = check_aliases(c);
    unlock();
    TRY(code);
    RUN(*c, driver.clEnqueueNDRangeKernel(c->queue, kernel->head.handle, r->dimensions, r->offset,
                                          r->global, r->local, WAITS(*c)));
}

static cl_int launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, cl_uint count,
                     const cl_event *waits, cl_event *event)
{
    kernel_record *kernel = look_up(KERNEL, handle, "clEnqueueNDRangeKernel");
    if (!kernel)
        return CL_INVALID_KERNEL;
    use *uses = grow(NULL, 0, kernel->count * sizeof *uses);
    command c = {"clEnqueueNDRangeKernel", queue, count, waits, event, .uses = uses};
    cl_int code = run_launch(&c, uses, kernel, &(range){dimensions, offset, global, local});
    free(uses);
    return code;
}

void install_kernels(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_from_source;
    table->clCreateProgramWithBinary = create_from_binary;
    table->clBuildProgram = build;
    table->clGetProgramInfo = get_program_info;
    table->clGetProgramBuildInfo = get_build_info;
    table->clCreateKernel = create_kernel;
    table->clCreateKernelsInProgram = create_kernels;
    table->clGetKernelInfo = get_kernel_info;
    table->clGetKernelArgInfo = get_arg_info;
    table->clGetKernelWorkGroupInfo = get_group_info;
    table->clSetKernelArg = set_arg;
    table->clEnqueueNDRangeKernel = launch;
}
