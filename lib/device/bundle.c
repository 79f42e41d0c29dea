/* Opens and closes bundles of launches. */
#include "lib/device/bundle.h"

#define MIN_STREAK 16

bool ash_bundle_admits(ash_bundle *bundle)
{
    if (bundle->streak >= MIN_STREAK)
        return true;
    bundle->streak++;
    return false;
}

/* Under the lock. The last mark takes the marker's event, and leads the others. */
static void close_bundle(ash_bundle *bundle)
{
    int count = bundle->count;
    if (count == 0)
        return;
    ash_mark *leader = bundle->marks[count - 1];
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
        ash_mark *mark = bundle->marks[i];
        mark->leader = mark == leader ? NULL : ash_mark_retain(leader);
        mark->bundle = NULL;
    }
    for (int i = 0; i < count; i++)
        ash_mark_release(bundle->marks[i]);
    bundle->count = 0;
}

void ash_bundle_add(ash_bundle *bundle, ash_mark *mark)
{
    pthread_mutex_lock(&bundle->lock);
    if (bundle->count > 0 && bundle->marks[0]->queue != mark->queue)
        close_bundle(bundle);
    mark->bundle = bundle;
    bundle->marks[bundle->count] = ash_mark_retain(mark);
    if (++bundle->count == ASH_BUNDLE_MARKS)
        close_bundle(bundle);
    pthread_mutex_unlock(&bundle->lock);
}

void ash_bundle_break(ash_bundle *bundle)
{
    bundle->streak = 0;
    if (bundle->count == 0)
        return;
    pthread_mutex_lock(&bundle->lock);
    close_bundle(bundle);
    pthread_mutex_unlock(&bundle->lock);
}

ash_mark *ash_bundle_leader(ash_mark *mark)
{
    ash_bundle *bundle = mark->bundle;
    if (bundle)
        ash_bundle_break(bundle);
    return mark->leader ? mark->leader : mark;
}
