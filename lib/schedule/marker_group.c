/* Opens and closes marker groups of launches. */
#include "lib/schedule/marker_group.h"

#define MIN_STREAK 16

bool ash_marker_group_admits(ash_marker_group *marker_group)
{
    if (marker_group->streak >= MIN_STREAK)
        return true;
    marker_group->streak++;
    return false;
}

/* Under the lock. The last mark takes the marker's event, and leads the others. */
static void close_marker_group(ash_marker_group *marker_group)
{
    int count = marker_group->count;
    if (count == 0)
        return;
    ash_mark *leader = marker_group->marks[count - 1];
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
        ash_mark *mark = marker_group->marks[i];
        mark->leader = mark == leader ? NULL : ash_mark_retain(leader);
        mark->marker_group = NULL;
    }
    for (int i = 0; i < count; i++)
        ash_mark_release(marker_group->marks[i]);
    marker_group->count = 0;
}

void ash_marker_group_add(ash_marker_group *marker_group, ash_mark *mark)
{
    pthread_mutex_lock(&marker_group->lock);
    if (marker_group->count > 0 && marker_group->marks[0]->queue != mark->queue)
        close_marker_group(marker_group);
    mark->marker_group = marker_group;
    marker_group->marks[marker_group->count] = ash_mark_retain(mark);
    if (++marker_group->count == ASH_MARKER_GROUP_MARKS)
        close_marker_group(marker_group);
    pthread_mutex_unlock(&marker_group->lock);
}

void ash_marker_group_break(ash_marker_group *marker_group)
{
    marker_group->streak = 0;
    if (marker_group->count == 0)
        return;
    pthread_mutex_lock(&marker_group->lock);
    close_marker_group(marker_group);
    pthread_mutex_unlock(&marker_group->lock);
}

ash_mark *ash_marker_group_leader(ash_mark *mark)
{
    ash_marker_group *marker_group = mark->marker_group;
    if (marker_group)
        ash_marker_group_break(marker_group);
    return mark->leader ? mark->leader : mark;
}
