/* Marks: the events of enqueued commands, singly and in lists. */
#include "lib/schedule/mark.h"

#include "lib/base/number.h"
#include "lib/device/clock.h"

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

/* The mark whose event and outcome stand for this one's. */
static ash_mark *leader_of(ash_mark *mark)
{
    ash_marker *marker = mark->marker;
    if (marker)
        marker->enqueue(marker);
    return mark->leader ? mark->leader : mark;
}

cl_event ash_mark_event(ash_mark *mark)
{
    return leader_of(mark)->event;
}

/* Whether it has ended. Unlike ash_mark_done(), this leaves memory unsynchronised. */
static bool poll_mark(ash_mark *mark)
{
    mark = leader_of(mark);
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
    mark = leader_of(mark);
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
    mark = leader_of(mark);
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

bool ash_mark_is_running(ash_mark *mark)
{
    cl_event event = mark ? ash_mark_event(mark) : NULL;
    cl_int status = CL_QUEUED;
    return event &&
           clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL) ==
               CL_SUCCESS &&
           status == CL_RUNNING;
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

void ash_marks_init(ash_marks *marks)
{
    TAILQ_INIT(&marks->list);
    marks->count = 0;
}

ash_mark *ash_marks_add(ash_marks *marks, ash_device *device, cl_command_queue queue)
{
    ash_mark *mark = ash_mark_new(device, queue);
    if (!mark)
        return NULL;
    TAILQ_INSERT_TAIL(&marks->list, mark, link);
    marks->count++;
    return mark;
}

void ash_marks_append(ash_marks *marks, ash_marks *more)
{
    TAILQ_CONCAT(&marks->list, &more->list, link);
    marks->count += more->count;
    more->count = 0;
}

void ash_marks_prune(ash_marks *marks)
{
    for (ash_mark *mark = TAILQ_FIRST(&marks->list), *next = NULL;
         mark && ash_mark_done(mark) && leader_of(mark)->outcome >= CL_COMPLETE; mark = next) {
        next = TAILQ_NEXT(mark, link);
        TAILQ_REMOVE(&marks->list, mark, link);
        marks->count--;
        ash_mark_release(mark);
    }
}

bool ash_marks_poll(const ash_marks *marks)
{
    for (ash_mark *mark = TAILQ_FIRST(&marks->list); mark; mark = TAILQ_NEXT(mark, link))
        if (!poll_mark(mark))
            return false;
    return true;
}

void ash_marks_wait(const ash_marks *marks)
{
    for (ash_mark *mark = TAILQ_FIRST(&marks->list); mark; mark = TAILQ_NEXT(mark, link))
        wait_for(mark);
}

ashlar_status ash_marks_status(const ash_marks *marks)
{
    for (ash_mark *mark = TAILQ_FIRST(&marks->list); mark; mark = TAILQ_NEXT(mark, link))
        ASH_TRY(status_of(mark));
    return ASHLAR_OK;
}

ashlar_status ash_marks_status_now(const ash_marks *marks)
{
    for (ash_mark *mark = TAILQ_FIRST(&marks->list); mark; mark = TAILQ_NEXT(mark, link))
        poll_mark(mark);
    return ash_marks_status(marks);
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
    for (const ash_mark *mark = TAILQ_FIRST(&marks->list); mark; mark = TAILQ_NEXT(mark, link)) {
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
    for (ash_mark *mark = TAILQ_FIRST(&marks->list), *next = NULL; mark; mark = next) {
        next = TAILQ_NEXT(mark, link);
        ash_mark_release(mark);
    }
    ash_marks_init(marks);
}
