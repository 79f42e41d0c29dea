/* Marks: the events of enqueued commands, singly and in lists. */
#include "lib/base/number.h"
#include "lib/device/clock.h"
#include "lib/schedule/marker_group.h"
#include "lib/schedule/run.h"

#include <stdlib.h>

/* A command may still be running when a query fails, so one failure does not end it. */
#define MAX_LAPSES 8

ash_mark *ash_mark_new(ash_device *device, cl_command_queue queue)
{
    ash_mark *mark = malloc(sizeof *mark);
    if (mark)
        *mark = (ash_mark){.references = 1, .queue = queue, .device = device, .outcome = CL_QUEUED};
    return mark;
}

ash_mark *ash_mark_retain(ash_mark *mark)
{
    if (mark)
        mark->references++;
    return mark;
}

void ash_mark_release(ash_mark *mark)
{
    while (mark && --mark->references == 0) {
        ash_mark *leader = mark->leader;
        if (mark->event)
            clReleaseEvent(mark->event);
        free(mark);
        mark = leader;
    }
}

cl_event ash_mark_event(ash_mark *mark)
{
    return ash_marker_group_leader(mark)->event;
}

/* Whether it has ended. Unlike ash_mark_done(), this leaves memory unsynchronised. */
static bool poll_mark(ash_mark *mark)
{
    mark = ash_marker_group_leader(mark);
    if (!mark->event || mark->outcome <= CL_COMPLETE)
        return true;
    cl_int outcome = CL_QUEUED;
    cl_int code = clGetEventInfo(mark->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome,
                                 &outcome, NULL);
    if (code != CL_SUCCESS)
        outcome = ++mark->lapses < MAX_LAPSES ? CL_QUEUED : code;
    if (outcome > CL_COMPLETE)
        return false;
    mark->outcome = outcome;
    return true;
}

static void wait_for(ash_mark *mark)
{
    mark = ash_marker_group_leader(mark);
    if (!mark->event || mark->waited || mark->outcome < CL_COMPLETE)
        return;
    if (mark->queue && clWaitForEvents(1, &mark->event) == CL_SUCCESS) {
        mark->outcome = CL_COMPLETE;
        mark->waited = true;
        return;
    }
    /* The command has failed, or only the wait has, or the event is not from a lane of ours. */
    if (mark->queue)
        clFlush(mark->queue);
    for (double start_s = ash_now_s(); !poll_mark(mark);)
        ash_sleep_s(ash_pause_s(start_s));
    if (mark->outcome == CL_COMPLETE)
        mark->waited = clWaitForEvents(1, &mark->event) == CL_SUCCESS;
}

static ashlar_status status_of(ash_mark *mark)
{
    mark = ash_marker_group_leader(mark);
    return mark->outcome < CL_COMPLETE ? ash_opencl(mark->outcome, "a command on the device")
                                       : ASHLAR_OK;
}

ashlar_status ash_mark_wait(ash_mark *mark)
{
    if (!mark)
        return ASHLAR_OK;
    wait_for(mark);
    return status_of(mark);
}

bool ash_mark_done(ash_mark *mark)
{
    if (!mark)
        return true;
    if (!poll_mark(mark))
        return false;
    wait_for(mark); /* returns at once, and synchronises memory as a poll does not */
    return true;
}

void ash_marks_append(ash_marks *marks, ash_marks *more)
{
    if (!more->first)
        return;
    *(marks->last ? &marks->last->next : &marks->first) = more->first;
    marks->last = more->last;
    marks->count += more->count;
    *more = (ash_marks){0};
}

static void drop_first(ash_marks *marks)
{
    ash_mark *first = marks->first;
    marks->first = first->next;
    if (--marks->count == 0)
        marks->last = NULL;
    ash_mark_release(first);
}

void ash_marks_prune(ash_marks *marks)
{
    while (marks->first && ash_mark_done(marks->first) &&
           ash_marker_group_leader(marks->first)->outcome >= CL_COMPLETE)
        drop_first(marks);
}

bool ash_marks_poll(const ash_marks *marks)
{
    for (ash_mark *mark = marks->first; mark; mark = mark->next)
        if (!poll_mark(mark))
            return false;
    return true;
}

void ash_marks_wait(const ash_marks *marks)
{
    for (ash_mark *mark = marks->first; mark; mark = mark->next)
        wait_for(mark);
}

ashlar_status ash_marks_status(const ash_marks *marks)
{
    for (ash_mark *mark = marks->first; mark; mark = mark->next)
        ASH_TRY(status_of(mark));
    return ASHLAR_OK;
}

ashlar_status ash_run_status(const ash_run *run)
{
    for (ash_mark *mark = run->marks.first; mark; mark = mark->next)
        poll_mark(mark);
    return ash_marks_status(&run->marks);
}

static ashlar_status read_time(const ash_mark *mark, cl_profiling_info what, cl_ulong *time_ns)
{
    return ash_opencl(clGetEventProfilingInfo(mark->event, what, sizeof *time_ns, time_ns, NULL),
                      "clGetEventProfilingInfo");
}

ashlar_status ash_marks_time(const ash_marks *marks, double *seconds)
{
    /* Each device has a clock of its own. */
    struct interval {
        bool seen;
        cl_ulong start_ns;
        cl_ulong end_ns;
    } intervals[ASHLAR_MAX_DEVICES] = {0};
    *seconds = 0;
    for (const ash_mark *mark = marks->first; mark; mark = mark->next) {
        if (!mark->event)
            continue;
        struct interval own = {true};
        ASH_TRY(read_time(mark, CL_PROFILING_COMMAND_START, &own.start_ns));
        ASH_TRY(read_time(mark, CL_PROFILING_COMMAND_END, &own.end_ns));
        struct interval *interval = &intervals[mark->device->index];
        if (!interval->seen)
            *interval = own;
        interval->start_ns = ASH_MIN(interval->start_ns, own.start_ns);
        interval->end_ns = ASH_MAX(interval->end_ns, own.end_ns);
        if (interval->end_ns > interval->start_ns)
            *seconds = fmax(*seconds, (double)(interval->end_ns - interval->start_ns) * 1e-9);
    }
    return ASHLAR_OK;
}

void ash_marks_clear(ash_marks *marks)
{
    while (marks->first)
        drop_first(marks);
}
