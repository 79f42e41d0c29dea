/* Maps and unmaps, which on a discrete device are copies to and from a shadow. */
#include "tests/strict/layer.h"

#include <stdlib.h>
#include <string.h>

#define PAGE_BYTES 4096

static void free_shadow(cl_mem buffer, void *shadow)
{
    (void)buffer;
    free(shadow);
}

static char *shadow_of(buffer_record *root)
{
    if (!root->shadow) {
        root->shadow = aligned_alloc(PAGE_BYTES, (root->bytes / PAGE_BYTES + 1) * PAGE_BYTES);
        if (!root->shadow)
            abort();
        driver.clSetMemObjectDestructorCallback(root->head.handle, free_shadow, root->shadow);
    }
    return root->shadow;
}

/* Completes a mapping with its buffer's range and, on a discrete device, its address. */
static cl_int prepare(claim *map)
{
    buffer_record *buffer = record_need(BUFFER, map->buffer, map->call);
    if (!buffer)
        return CL_INVALID_MEM_OBJECT;
    if (map->bytes == 0)
        return report("%s of size zero", map->call);
    if (map->offset + map->bytes > buffer->bytes)
        return CL_INVALID_VALUE;
    map->begin = buffer->origin;
    map->end = buffer->origin + buffer->bytes;
    size_t first = map->begin + map->offset;
    for (claim *other = buffer->root->mappings; other; other = other->next)
        if ((other->writes || map->writes) && !other->excused &&
            other->begin + other->offset < first + map->bytes &&
            first < other->begin + other->offset + other->bytes)
            return report("%s overlaps a mapping, and one of them writes", map->call);
    if (pretended.discrete)
        map->pointer = shadow_of(buffer->root) + first;
    return CL_SUCCESS;
}

static cl_int enqueue_map(command *c, claim *map, cl_map_flags flags)
{
    cl_int code = CL_SUCCESS;
    if (!pretended.discrete && !(c->fails && c->blocking)) {
        map->pointer = driver.clEnqueueMapBuffer(c->queue, map->buffer, CL_FALSE, flags,
                                                 map->offset, map->bytes, WAITS(*c), &code);
        return code;
    }
    if (c->fails || flags == CL_MAP_WRITE_INVALIDATE_REGION)
        return enqueue_nothing(c);
    return driver.clEnqueueReadBuffer(c->queue, map->buffer, CL_FALSE, map->offset, map->bytes,
                                      map->pointer, WAITS(*c));
}

static cl_int run_map(command *c, claim *map, cl_map_flags flags)
{
    lock();
    cl_int code = prepare(map);
    unlock();
    TRY(code);
    RUN(*c, enqueue_map(c, map, flags));
}

static void *map_buffer(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t bytes, cl_uint count, const cl_event *waits,
                        cl_event *event, cl_int *code)
{
    use used = {handle, flags != CL_MAP_READ};
    command c = {"clEnqueueMapBuffer", queue, count, waits, event, blocking, true, &used, 1};
    claim map = {
        .call = c.call, .writes = used.writes, .buffer = handle, .offset = offset, .bytes = bytes};
    if (refused(run_map(&c, &map, flags), code))
        return NULL;
    lock();
    buffer_record *buffer = record_need(BUFFER, handle, c.call);
    map.excused = c.fails;
    map.next = buffer->root->mappings;
    buffer->root->mappings = memcpy(grow(NULL, 0, sizeof map), &map, sizeof map);
    unlock();
    return map.pointer;
}

/* Takes a mapping out of its buffer's list. */
static claim *take_mapping(buffer_record *buffer, const void *pointer)
{
    for (claim **link = &buffer->root->mappings; *link; link = &(*link)->next) {
        claim *map = *link;
        if (map->buffer == buffer->head.handle && map->pointer == pointer) {
            *link = map->next;
            return map;
        }
    }
    return NULL;
}

static cl_int enqueue_unmap(command *c, const claim *map)
{
    if (!pretended.discrete)
        return driver.clEnqueueUnmapMemObject(c->queue, map->buffer, map->pointer, WAITS(*c));
    if (c->fails || !map->writes)
        return enqueue_nothing(c);
    return driver.clEnqueueWriteBuffer(c->queue, map->buffer, CL_FALSE, map->offset, map->bytes,
                                       map->pointer, WAITS(*c));
}

static cl_int run_unmap(command *c, const claim *map)
{
    RUN(*c, enqueue_unmap(c, map));
}

static cl_int unmap(cl_command_queue queue, cl_mem handle, void *pointer, cl_uint count,
                    const cl_event *waits, cl_event *event)
{
    lock();
    buffer_record *buffer = record_need(BUFFER, handle, "clEnqueueUnmapMemObject");
    claim *map = buffer ? take_mapping(buffer, pointer) : NULL;
    unlock();
    if (!map)
        return report("clEnqueueUnmapMemObject is given a pointer that is not mapped");
    use used = {handle, map->writes};
    command c = {"clEnqueueUnmapMemObject", queue, count, waits, event, false, true, &used, 1};
    cl_int code = run_unmap(&c, map);
    if (code == CL_SUCCESS) {
        free(map);
        return code;
    }
    lock();
    map->excused = true;
    map->next = buffer->root->mappings;
    buffer->root->mappings = map;
    unlock();
    return code;
}

void buffer_check_release(buffer_record *buffer)
{
    if (buffer->borrowed && !buffer->given_back)
        report("a buffer of another API is released while it is acquired"); /* NVIDIA hangs */
    for (claim *map = buffer->root->mappings; map; map = map->next)
        if (map->buffer == buffer->head.handle && !map->excused)
            report("a buffer is released while it is mapped");
}

void install_maps(cl_icd_dispatch *table)
{
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueUnmapMemObject = unmap;
}
