/* Opens and closes batches of launches. */
#include "lib/device/batch.h"

#define MIN_STREAK 16

bool ash_batch_admits(ash_batch *batch)
{
    if (batch->streak >= MIN_STREAK)
        return true;
    batch->streak++;
    return false;
}

/* Under the lock. The last mark takes the marker's event, and leads the others. */
static void close_batch(ash_batch *batch)
{
    int count = batch->count;
    if (count == 0)
        return;
    ash_mark *leader = batch->marks[count - 1];
    cl_event event = NULL;
    cl_int code = clEnqueueMarkerWithWaitList(leader->queue, 0, NULL, &event);
    if (code == CL_SUCCESS) {
        leader->event = event;
        code = clFlush(leader->queue);
    }
    if (code != CL_SUCCESS) {
        /* How the launches end can no longer be learnt, but their memory must not be reused. */
        clFinish(leader->queue);
        leader->outcome = code;
    }
    for (int i = count - 1; i >= 0; i--) {
        ash_mark *mark = batch->marks[i];
        mark->leader = mark == leader ? NULL : ash_mark_retain(leader);
        mark->batch = NULL;
    }
    for (int i = 0; i < count; i++)
        ash_mark_release(batch->marks[i]);
    batch->count = 0;
}

void ash_batch_add(ash_batch *batch, ash_mark *mark)
{
    pthread_mutex_lock(&batch->lock);
    if (batch->count > 0 && batch->marks[0]->queue != mark->queue)
        close_batch(batch);
    mark->batch = batch;
    batch->marks[batch->count] = ash_mark_retain(mark);
    if (++batch->count == ASH_BATCH_MARKS)
        close_batch(batch);
    pthread_mutex_unlock(&batch->lock);
}

void ash_batch_break(ash_batch *batch)
{
    batch->streak = 0;
    if (batch->count == 0)
        return;
    pthread_mutex_lock(&batch->lock);
    close_batch(batch);
    pthread_mutex_unlock(&batch->lock);
}

ash_mark *ash_batch_leader(ash_mark *mark)
{
    ash_batch *batch = mark->batch;
    if (batch)
        ash_batch_break(batch);
    return mark->leader ? mark->leader : mark;
}
