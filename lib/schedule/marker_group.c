/* Opens and closes marker groups of launches. */
#include "lib/schedule/marker_group.h"

#define MIN_STREAK 16

bool ash_marker_group_admits(ash_marker_group *group)
{
    if (group->streak >= MIN_STREAK)
        return true;
    group->streak++;
    return false;
}

/* Under the lock. The last mark takes the marker's event, and leads the others. */
static void close_group(ash_marker_group *group)
{
    int count = group->count;
    if (count == 0)
        return;
    ash_mark *leader = group->marks[count - 1];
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
        ash_mark *mark = group->marks[i];
        mark->leader = mark == leader ? NULL : ash_mark_retain(leader);
        mark->marker = NULL;
    }
    for (int i = 0; i < count; i++)
        ash_mark_release(group->marks[i]);
    group->count = 0;
}

void ash_marker_group_add(ash_marker_group *group, ash_mark *mark)
{
    pthread_mutex_lock(&group->lock);
    if (group->count > 0 && group->marks[0]->queue != mark->queue)
        close_group(group);
    mark->marker = &group->marker;
    group->marks[group->count] = ash_mark_retain(mark);
    if (++group->count == ASH_MARKER_GROUP_MARKS)
        close_group(group);
    pthread_mutex_unlock(&group->lock);
}

void ash_marker_group_break(ash_marker_group *group)
{
    group->streak = 0;
    if (group->count == 0)
        return;
    pthread_mutex_lock(&group->lock);
    close_group(group);
    pthread_mutex_unlock(&group->lock);
}

static void enqueue_marker(ash_marker *marker)
{
    ash_marker_group_break((ash_marker_group *)marker);
}

void ash_marker_group_init(ash_marker_group *group)
{
    group->marker.enqueue = enqueue_marker;
    pthread_mutex_init(&group->lock, NULL);
}

void ash_marker_group_destroy(ash_marker_group *group)
{
    pthread_mutex_destroy(&group->lock);
}
