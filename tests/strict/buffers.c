/* Buffers: their limits, their memory, and commands that use one without being ordered. */
#include "tests/strict/layer.h"

#include <stdlib.h>

#define HOST_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

static uint64_t committed_bytes;
static uint64_t taken_bytes; /* by another program */

void strict_leave_memory(uint64_t bytes)
{
    lock();
    uint64_t free_bytes = pretended.memory_bytes - committed_bytes;
    taken_bytes = bytes < free_bytes ? free_bytes - bytes : 0;
    unlock();
}

static void free_claims(claim *first)
{
    for (claim *next; first; first = next) {
        next = first->next;
        free(first);
    }
}

static void clear_buffer(record *head)
{
    buffer_record *buffer = (buffer_record *)head;
    committed_bytes -= buffer->committed ? buffer->bytes : 0;
    free_claims(buffer->commands);
    free_claims(buffer->mappings);
}

/* The largest alignment and allocation limit among a context's devices. */
static strict_device context_limits(cl_context context)
{
    cl_device_id devices[64];
    size_t bytes = 0;
    strict_device most = {.alignment_bytes = 1};
    driver.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, &bytes);
    for (size_t i = 0; i < bytes / sizeof(cl_device_id); i++) {
        strict_device limits = device_limits(devices[i]);
        if (limits.alignment_bytes > most.alignment_bytes)
            most.alignment_bytes = limits.alignment_bytes;
        if (limits.max_alloc_bytes > most.max_alloc_bytes)
            most.max_alloc_bytes = limits.max_alloc_bytes;
    }
    return most;
}

static cl_int check_buffer(const char *call, record *parent, size_t origin, size_t bytes)
{
    TRY(injected(call));
    if (!parent)
        return CL_INVALID_VALUE;
    strict_device limits = context_limits(context_of(parent)->head.handle);
    if (bytes == 0)
        return report("%s of size zero", call);
    if (bytes > limits.max_alloc_bytes)
        return report("%s of %zu bytes passes the allocation limit", call, bytes);
    if (origin % limits.alignment_bytes)
        return report("%s at %zu is not aligned to %u bytes", call, origin, limits.alignment_bytes);
    if (parent->kind == BUFFER && parent->parent->kind == BUFFER)
        return report("%s of a sub-buffer", call);
    return CL_SUCCESS;
}

buffer_record *add_buffer(cl_mem handle, record *parent, size_t bytes, cl_mem_flags flags)
{
    buffer_record *buffer = record_add(BUFFER, handle, sizeof *buffer, parent);
    buffer->head.clear = clear_buffer;
    buffer->root = parent->kind == BUFFER ? (buffer_record *)parent : buffer;
    buffer->bytes = bytes;
    buffer->flags = flags;
    return buffer;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *code)
{
    record *owner = look_up(CONTEXT, context, "clCreateBuffer");
    if (refused(check_buffer("clCreateBuffer", owner, 0, bytes), code))
        return NULL;
    bool shadowed = pretended.discrete && (flags & CL_MEM_USE_HOST_PTR);
    cl_mem_flags real = shadowed ? flags ^ (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) : flags;
    cl_mem handle = driver.clCreateBuffer(context, real, bytes, host, code);
    lock();
    if (handle)
        add_buffer(handle, owner, bytes, flags)->shadow = shadowed ? host : NULL;
    unlock();
    return handle;
}

static cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *info, cl_int *code)
{
    const cl_buffer_region *region = info;
    record *parent = look_up(BUFFER, whole, "clCreateSubBuffer");
    if (refused(check_buffer("clCreateSubBuffer", parent, region->origin, region->size), code))
        return NULL;
    cl_mem handle = driver.clCreateSubBuffer(whole, flags, type, info, code);
    lock();
    if (handle)
        add_buffer(handle, parent, region->size, flags)->origin = region->origin;
    unlock();
    return handle;
}

static cl_int get_buffer_info(cl_mem handle, cl_mem_info name, size_t room, void *to,
                              size_t *needed)
{
    TRY(injected("clGetMemObjectInfo"));
    lock();
    buffer_record *buffer = record_find(BUFFER, handle);
    unlock();
    TRY(driver.clGetMemObjectInfo(handle, name, room, to, needed));
    if (buffer && to && pretended.discrete && (buffer->root->flags & CL_MEM_USE_HOST_PTR)) {
        if (name == CL_MEM_FLAGS)
            *(cl_mem_flags *)to =
                (*(cl_mem_flags *)to & ~(cl_mem_flags)HOST_FLAGS) | CL_MEM_USE_HOST_PTR;
        if (name == CL_MEM_HOST_PTR)
            *(void **)to = buffer->root->shadow + buffer->origin;
    }
    return CL_SUCCESS;
}

typedef struct destructor {
    void (*function)(cl_mem, void *);
    void *user;
} destructor;

static void call_destructor(cl_mem handle, void *user)
{
    destructor callback = *(destructor *)user;
    free(user);
    bool nested = in_callback;
    in_callback = true;
    callback.function(handle, callback.user);
    in_callback = nested;
}

static cl_int set_destructor(cl_mem handle, void (*function)(cl_mem, void *), void *user)
{
    TRY(injected("clSetMemObjectDestructorCallback"));
    destructor *callback = grow(NULL, 0, sizeof *callback);
    *callback = (destructor){function, user};
    return driver.clSetMemObjectDestructorCallback(handle, call_destructor, callback);
}

static bool overlaps(const claim *earlier, const buffer_record *buffer)
{
    return earlier->begin < buffer->origin + buffer->bytes && buffer->origin < earlier->end;
}

cl_int buffer_admit(const command *c, const use *used)
{
    buffer_record *buffer = record_need(BUFFER, used->buffer, c->call);
    if (!buffer)
        return CL_INVALID_MEM_OBJECT;
    if (context_of(buffer) != context_of(c->on))
        return report("%s uses a buffer of another context", c->call);
    buffer_record *root = buffer->root;
    if (root->given_back)
        return report("%s uses a buffer of another API that is not acquired", c->call);
    for (claim *map = root->mappings; map && !c->maps; map = map->next)
        if (overlaps(map, buffer) && (map->writes || used->writes) && !map->excused)
            return report("%s uses a buffer that is mapped for %s", c->call,
                          map->writes ? "writing" : "reading");
    bool stays_on_host = c->maps && (root->flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR));
    if (pretended.discrete && !root->committed && !stays_on_host) {
        if (committed_bytes + taken_bytes + root->bytes > pretended.memory_bytes)
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;
        committed_bytes += root->bytes;
        root->committed = true;
    }
    return CL_SUCCESS;
}

/* Checks a new use against an earlier one, and tells whether that need be remembered no longer. */
static bool supersedes(const command *c, const buffer_record *buffer, bool writes,
                       const claim *earlier)
{
    const context_record *context = context_of(c->on);
    bool ordered = ticks_get(&c->after, earlier->queue) >= earlier->tick;
    if (ordered && ticks_get(&context->synchronised, earlier->queue) >= earlier->tick)
        return true;
    if (!overlaps(earlier, buffer))
        return false;
    if (ordered)
        return (writes || !earlier->writes) && earlier->queue == c->on->index &&
               earlier->begin == buffer->origin && earlier->end == buffer->origin + buffer->bytes;
    if (!writes && !earlier->writes)
        return false;
    if (ticks_get(&context->polled, earlier->queue) < earlier->tick)
        report("%s and an earlier %s use one buffer on two queues in no order", c->call,
               earlier->call);
    else if (!writes)
        report("%s reads what %s wrote on another queue, which was polled but never waited for",
               c->call, earlier->call);
    return true;
}

/* The whole of a buffer counts, since a driver may move all of it for a command on a part. */
void buffer_note(const command *c, const use *used)
{
    buffer_record *buffer = record_need(BUFFER, used->buffer, c->call);
    claim **link = &buffer->root->commands;
    while (*link) {
        claim *earlier = *link;
        if (supersedes(c, buffer, used->writes, earlier)) {
            *link = earlier->next;
            free(earlier);
        } else {
            link = &earlier->next;
        }
    }
    *link = grow(NULL, 0, sizeof **link);
    **link = (claim){.call = c->call,
                     .begin = buffer->origin,
                     .end = buffer->origin + buffer->bytes,
                     .writes = used->writes,
                     .queue = c->on->index,
                     .tick = ticks_get(&c->after, c->on->index)};
}

void install_buffers(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clGetMemObjectInfo = get_buffer_info;
    table->clSetMemObjectDestructorCallback = set_destructor;
}
