/* Making, keeping and reading records. */
#include "lib/launch/records.h"

#include <stdlib.h>
#include <string.h>

#define MAX_KEPT 64
/* Past so many that differ, one is written again: making and freeing a buffer can stall a device.
 */
#define MAX_IDLE 16

struct ash_record {
    ash_record *next;
    ash_record_user user; /* zeros while it is only kept */
    const ash_device *device;
    cl_mem buffer;
    size_t bytes;
    bool is_written; /* the user's queue may still be reading `content` */
    char content[];
};

static void destroy(ash_record *record)
{
    if (record && record->is_written)
        clFinish(record->user.queue);
    if (record)
        clReleaseMemObject(record->buffer);
    free(record);
}

static bool is_used_by(const ash_record *record, ash_record_user user)
{
    return record->user.launch == user.launch && (!user.queue || record->user.queue == user.queue);
}

/* Unlinks the first record of a user's after `skipped` others. A NULL queue stands for any. */
static ash_record *unlink_of(ash_records *records, ash_record_user user, int skipped)
{
    pthread_mutex_lock(&records->lock);
    ash_record **link = &records->first;
    while (*link && !(is_used_by(*link, user) && skipped-- == 0))
        link = &(*link)->next;
    ash_record *record = *link;
    if (record)
        *link = record->next;
    pthread_mutex_unlock(&records->lock);
    return record;
}

static void link_first(ash_records *records, ash_record *record, ash_record_user user)
{
    pthread_mutex_lock(&records->lock);
    record->user = user;
    record->next = records->first;
    records->first = record;
    pthread_mutex_unlock(&records->lock);
}

void ash_records_init(ash_records *records)
{
    pthread_mutex_init(&records->lock, NULL);
    records->first = NULL;
}

void ash_records_destroy(ash_records *records)
{
    ash_records_abandon(records, NULL);
    pthread_mutex_destroy(&records->lock);
}

/* Gives a user the record that has these bytes, or else one that has been idle for long. */
static ash_record *find(ash_records *records, ash_record_user user, const ash_device *device,
                        const void *content, size_t bytes)
{
    ash_record *found = NULL;
    int idle = 0;
    pthread_mutex_lock(&records->lock);
    for (ash_record *at = records->first; at; at = at->next) {
        if (at->device != device || at->bytes != bytes ||
            (at->user.launch && !is_used_by(at, user)))
            continue;
        bool same = memcmp(at->content, content, bytes) == 0;
        if (same || (!at->user.launch && ++idle > MAX_IDLE))
            found = at;
        if (same)
            break;
    }
    if (found)
        found->user = user;
    pthread_mutex_unlock(&records->lock);
    return found;
}

ashlar_status ash_records_take(ash_records *records, ash_record_user user, ash_device *device,
                               const void *content, size_t bytes, cl_mem *buffer)
{
    ash_record *kept = find(records, user, device, content, bytes);
    if (kept) {
        *buffer = kept->buffer;
        if (memcmp(kept->content, content, bytes) == 0)
            return ASHLAR_OK;
        memcpy(kept->content, content, bytes);
        kept->is_written = true;
        return ash_opencl(clEnqueueWriteBuffer(user.queue, *buffer, CL_FALSE, 0, bytes,
                                               kept->content, 0, NULL, NULL),
                          "clEnqueueWriteBuffer");
    }
    ash_record *record = malloc(sizeof *record + bytes);
    if (!record)
        return ASH_FAIL_MEMORY();
    *record = (ash_record){.device = device, .bytes = bytes};
    memcpy(record->content, content, bytes);
    cl_int code = CL_SUCCESS;
    *buffer = record->buffer =
        clCreateBuffer(device->info.cl_context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes,
                       record->content, &code);
    if (code == CL_SUCCESS)
        link_first(records, record, user);
    else
        free(record);
    return ash_opencl(code, "clCreateBuffer");
}

ashlar_status ash_records_collect(ash_records *records, ash_record_user user, bool keeps,
                                  ash_fault *fault)
{
    *fault = (ash_fault){0};
    for (ash_record *record = NULL; (record = unlink_of(records, user, 0));) {
        ash_fault found = {0};
        cl_int code = clEnqueueReadBuffer(user.queue, record->buffer, CL_TRUE, 0, sizeof found,
                                          &found, 0, NULL, NULL);
        record->is_written &= code != CL_SUCCESS;
        if (code == CL_SUCCESS && keeps && !found.claimed && !found.lent_line) {
            link_first(records, record, (ash_record_user){0});
            destroy(unlink_of(records, (ash_record_user){0}, MAX_KEPT));
            continue;
        }
        destroy(record);
        ASH_TRY(ash_opencl(code, "clEnqueueReadBuffer"));
        if (found.claimed || (found.lent_line && !fault->claimed))
            *fault = found;
    }
    return ASHLAR_OK;
}

void ash_records_abandon(ash_records *records, const void *launch)
{
    for (ash_record *record = NULL; (record = unlink_of(records, (ash_record_user){launch}, 0));)
        destroy(record);
}
