/* Reads, writes, copies, fills and migrations. */
#include "tests/strict/layer.h"

#include <stdlib.h>

#define MAX_PATTERN_BYTES 128

static cl_int check_size(const command *c, size_t bytes)
{
    return bytes ? CL_SUCCESS : report("%s of size zero", c->call);
}

/* A zero pitch is the region's own, which is all but never the pitch that an origin is meant in. */
static cl_int check_rect(const command *c, const size_t *origin, const size_t *region,
                         size_t row_pitch, size_t slice_pitch)
{
    TRY(check_size(c, region[0] && region[1] && region[2]));
    if ((origin[1] && !row_pitch) || (origin[2] && !slice_pitch))
        return report("%s has an origin along an axis whose pitch is zero", c->call);
    size_t row = row_pitch ? row_pitch : region[0];
    if (row < region[0] || (slice_pitch && (slice_pitch < row * region[1] || slice_pitch % row)))
        return report("%s has pitches of %zu and %zu for rows of %zu bytes, %zu to a slice",
                      c->call, row_pitch, slice_pitch, region[0], region[1]);
    return CL_SUCCESS;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t bytes, void *host, cl_uint count, const cl_event *waits,
                          cl_event *event)
{
    use used = {buffer, false};
    command c = {"clEnqueueReadBuffer", queue, count, waits, event, blocking, false, &used, 1};
    TRY(check_size(&c, bytes));
    RUN(c, driver.clEnqueueReadBuffer(queue, buffer, CL_FALSE, offset, bytes, host, WAITS(c)));
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, const void *host, cl_uint count, const cl_event *waits,
                           cl_event *event)
{
    use used = {buffer, true};
    command c = {"clEnqueueWriteBuffer", queue, count, waits, event, blocking, false, &used, 1};
    TRY(check_size(&c, bytes));
    RUN(c, driver.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, bytes, host, WAITS(c)));
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t bytes, cl_uint count, const cl_event *waits,
                          cl_event *event)
{
    use uses[] = {{from, false}, {to, true}};
    command c = {"clEnqueueCopyBuffer", queue, count, waits, event, false, false, uses, 2};
    TRY(check_size(&c, bytes));
    RUN(c, driver.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, bytes, WAITS(c)));
}

static cl_int read_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                        const size_t *origin, const size_t *host_origin, const size_t *region,
                        size_t row, size_t slice, size_t host_row, size_t host_slice, void *host,
                        cl_uint count, const cl_event *waits, cl_event *event)
{
    use used = {buffer, false};
    command c = {"clEnqueueReadBufferRect", queue, count, waits, event, blocking, false, &used, 1};
    TRY(check_rect(&c, origin, region, row, slice));
    TRY(check_rect(&c, host_origin, region, host_row, host_slice));
    RUN(c, driver.clEnqueueReadBufferRect(queue, buffer, CL_FALSE, origin, host_origin, region, row,
                                          slice, host_row, host_slice, host, WAITS(c)));
}

static cl_int write_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         const size_t *origin, const size_t *host_origin, const size_t *region,
                         size_t row, size_t slice, size_t host_row, size_t host_slice,
                         const void *host, cl_uint count, const cl_event *waits, cl_event *event)
{
    use used = {buffer, true};
    command c = {"clEnqueueWriteBufferRect", queue, count, waits, event, blocking, false, &used, 1};
    TRY(check_rect(&c, origin, region, row, slice));
    TRY(check_rect(&c, host_origin, region, host_row, host_slice));
    RUN(c, driver.clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, origin, host_origin, region,
                                           row, slice, host_row, host_slice, host, WAITS(c)));
}

static cl_int copy_rect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                        const size_t *to_origin, const size_t *region, size_t from_row,
                        size_t from_slice, size_t to_row, size_t to_slice, cl_uint count,
                        const cl_event *waits, cl_event *event)
{
    use uses[] = {{from, false}, {to, true}};
    command c = {"clEnqueueCopyBufferRect", queue, count, waits, event, false, false, uses, 2};
    TRY(check_rect(&c, from_origin, region, from_row, from_slice));
    TRY(check_rect(&c, to_origin, region, to_row, to_slice));
    RUN(c, driver.clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row,
                                          from_slice, to_row, to_slice, WAITS(c)));
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_bytes, size_t offset, size_t bytes, cl_uint count,
                          const cl_event *waits, cl_event *event)
{
    use used = {buffer, true};
    command c = {"clEnqueueFillBuffer", queue, count, waits, event, false, false, &used, 1};
    TRY(check_size(&c, bytes));
    if (!pattern_bytes || MAX_PATTERN_BYTES % pattern_bytes || (offset | bytes) % pattern_bytes)
        return report("%s has a pattern of %zu bytes for %zu bytes at %zu", c.call, pattern_bytes,
                      bytes, offset);
    RUN(c,
        driver.clEnqueueFillBuffer(queue, buffer, pattern, pattern_bytes, offset, bytes, WAITS(c)));
}

static cl_int run_migration(command *c, const cl_mem *buffers, cl_mem_migration_flags flags)
{
    RUN(*c, driver.clEnqueueMigrateMemObjects(c->queue, (cl_uint)c->use_count, buffers, flags,
                                              WAITS(*c)));
}

static cl_int migrate(cl_command_queue queue, cl_uint buffer_count, const cl_mem *buffers,
                      cl_mem_migration_flags flags, cl_uint count, const cl_event *waits,
                      cl_event *event)
{
    use *uses = grow(NULL, 0, buffer_count * sizeof *uses);
    for (cl_uint i = 0; i < buffer_count; i++)
        uses[i] = (use){buffers[i], flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED};
    command c = {"clEnqueueMigrateMemObjects", queue, count, waits, event, .uses = uses,
                 .use_count = buffer_count};
    cl_int code = run_migration(&c, buffers, flags);
    free(uses);
    return code;
}

void install_transfers(cl_icd_dispatch *table)
{
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueReadBufferRect = read_rect;
    table->clEnqueueWriteBufferRect = write_rect;
    table->clEnqueueCopyBufferRect = copy_rect;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueMigrateMemObjects = migrate;
}
