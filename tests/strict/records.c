/* The table of live OpenCL objects: their reference counts, and leaks. */
#include "tests/strict/layer.h"

#include <stdlib.h>

#define BUCKETS 16381

static const char *const kind_names[] = {"cl_context", "cl_command_queue", "cl_mem",
                                         "cl_program", "cl_kernel",        "cl_event"};
static record *buckets[BUCKETS];
static uint64_t serials;

static record **bucket_of(const void *handle)
{
    return &buckets[(uintptr_t)handle % BUCKETS];
}

void *record_add(record_kind kind, void *handle, size_t bytes, void *parent)
{
    record *added = grow(NULL, 0, bytes);
    *added = (record){*bucket_of(handle), parent, handle, kind, ++serials, .references = 1};
    if (parent)
        added->parent->children++;
    return *bucket_of(handle) = added;
}

static record *find_even_released(record_kind kind, const void *handle)
{
    record *found = *bucket_of(handle);
    while (found && (found->handle != handle || found->kind != kind))
        found = found->next;
    return found;
}

void *record_find(record_kind kind, const void *handle)
{
    record *found = find_even_released(kind, handle);
    return found && found->references > 0 ? found : NULL;
}

void *record_need(record_kind kind, const void *handle, const char *call)
{
    record *found = record_find(kind, handle);
    if (!found)
        report("%s: the %s is released or was never made", call, kind_names[kind]);
    return found;
}

void *look_up(record_kind kind, const void *handle, const char *call)
{
    lock();
    record *found = record_need(kind, handle, call);
    unlock();
    return found;
}

void record_collect(record *unused)
{
    while (unused && unused->references == 0 && unused->children == 0) {
        record *parent = unused->parent;
        record **link = bucket_of(unused->handle);
        while (*link != unused)
            link = &(*link)->next;
        *link = unused->next;
        if (unused->clear)
            unused->clear(unused);
        free(unused);
        if (parent)
            parent->children--;
        unused = parent;
    }
}

context_record *context_of(void *child)
{
    record *ancestor = child;
    while (ancestor->parent)
        ancestor = ancestor->parent;
    return (context_record *)ancestor;
}

void strict_check_leaks(void)
{
    long held[EVENT + 1] = {0}, total = 0;
    lock();
    for (size_t i = 0; i < BUCKETS; i++)
        for (record *object = buckets[i]; object; object = object->next) {
            held[object->kind] += object->references > 0;
            total++;
        }
    unlock();
    if (total)
        report("leaked: %ld contexts, %ld queues, %ld buffers, %ld programs, %ld kernels, "
               "%ld events",
               held[CONTEXT], held[QUEUE], held[BUFFER], held[PROGRAM], held[KERNEL], held[EVENT]);
    check_cuda_leaks();
}

/* A query of a child can give a parent that the caller has released, to be retained anew. */
static cl_int retain(record_kind kind, const void *handle)
{
    lock();
    record *found = find_even_released(kind, handle);
    if (found)
        found->references++;
    unlock();
    return found ? CL_SUCCESS : report("a released %s is retained", kind_names[kind]);
}

static cl_int release(record_kind kind, const void *handle)
{
    lock();
    record *found = record_need(kind, handle, "a release");
    if (found && kind != EVENT && context_of(found)->awaited_user_events > 0)
        report("a %s is released while commands wait for an unset user event", kind_names[kind]);
    if (found && --found->references == 0 && kind == BUFFER)
        buffer_check_release((buffer_record *)found);
    cl_int code = found ? CL_SUCCESS : CL_INVALID_OPERATION;
    record_collect(found);
    unlock();
    return code;
}

#define COUNTED(kind, type, Name) \
    static cl_int retain_##type(type handle) \
    { \
        TRY(retain(kind, handle)); \
        return driver.clRetain##Name(handle); \
    } \
    static cl_int release_##type(type handle) \
    { \
        TRY(release(kind, handle)); \
        return driver.clRelease##Name(handle); \
    }

COUNTED(CONTEXT, cl_context, Context)
COUNTED(QUEUE, cl_command_queue, CommandQueue)
COUNTED(BUFFER, cl_mem, MemObject)
COUNTED(PROGRAM, cl_program, Program)
COUNTED(KERNEL, cl_kernel, Kernel)
COUNTED(EVENT, cl_event, Event)

static cl_int flush_and_release(cl_command_queue handle)
{
    lock();
    queue_record *queue = record_find(QUEUE, handle);
    unlock();
    if (queue)
        queue_open_gate(queue);
    return release_cl_command_queue(handle);
}

void install_records(cl_icd_dispatch *table)
{
    table->clRetainContext = retain_cl_context;
    table->clReleaseContext = release_cl_context;
    table->clRetainCommandQueue = retain_cl_command_queue;
    table->clReleaseCommandQueue = flush_and_release;
    table->clRetainMemObject = retain_cl_mem;
    table->clReleaseMemObject = release_cl_mem;
    table->clRetainProgram = retain_cl_program;
    table->clReleaseProgram = release_cl_program;
    table->clRetainKernel = retain_cl_kernel;
    table->clReleaseKernel = release_cl_kernel;
    table->clRetainEvent = retain_cl_event;
    table->clReleaseEvent = release_cl_event;
}
