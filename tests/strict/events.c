/* Events: what the host learns from waits, polls and callbacks, and user events. */
#include "tests/strict/layer.h"

#include <stdlib.h>

/* The status of a command that the layer has failed. */
#define FAILED CL_OUT_OF_RESOURCES

_Thread_local bool in_callback;

cl_int check_may_block(const char *call)
{
    return in_callback ? report("%s is called from a callback", call) : CL_SUCCESS;
}

cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    for (cl_uint i = 0; i < count; i++) {
        event_record *event = look_up(EVENT, events[i], "clWaitForEvents");
        if (!event)
            return CL_INVALID_EVENT;
        if (context_of(event) != context_of(look_up(EVENT, events[0], "clWaitForEvents")))
            return report("clWaitForEvents is given events of two contexts");
        if (event->head.parent->kind == QUEUE)
            queue_open_gate((queue_record *)event->head.parent);
    }
    cl_int code = driver.clWaitForEvents(count, events);
    lock();
    for (cl_uint i = 0; i < count; i++) {
        event_record *event = record_need(EVENT, events[i], "clWaitForEvents");
        ticks_merge(&context_of(event)->synchronised, &event->after);
        if (event->failed)
            code = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    unlock();
    return code;
}

static cl_int wait(cl_uint count, const cl_event *events)
{
    TRY(check_may_block("clWaitForEvents"));
    TRY(wait_for_events(count, events));
    return injected("clWaitForEvents");
}

static cl_int get_event_info(cl_event handle, cl_event_info name, size_t room, void *to,
                             size_t *needed)
{
    TRY(injected("clGetEventInfo"));
    event_record *event = look_up(EVENT, handle, "clGetEventInfo");
    if (!event)
        return CL_INVALID_EVENT;
    TRY(driver.clGetEventInfo(handle, name, room, to, needed));
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && to && *(cl_int *)to == CL_COMPLETE) {
        lock();
        /* A failed command leaves nothing to synchronise with. */
        context_record *context = context_of(event);
        ticks_merge(event->failed ? &context->synchronised : &context->polled, &event->after);
        unlock();
        if (event->failed)
            *(cl_int *)to = FAILED;
    }
    return CL_SUCCESS;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void *to,
                                 size_t *needed)
{
    TRY(injected("clGetEventProfilingInfo"));
    return driver.clGetEventProfilingInfo(event, name, room, to, needed);
}

typedef struct event_callback {
    event_record *event;
    void (*function)(cl_event, cl_int, void *);
    void *user;
} event_callback;

static void call_back(cl_event handle, cl_int status, void *user)
{
    event_callback callback = *(event_callback *)user;
    free(user);
    lock();
    if (status == CL_COMPLETE) {
        ticks_merge(&context_of(callback.event)->synchronised, &callback.event->after);
        status = callback.event->failed ? FAILED : status;
    }
    callback.event->head.children--;
    record_collect(&callback.event->head);
    unlock();
    bool nested = in_callback;
    in_callback = true;
    callback.function(handle, status, callback.user);
    in_callback = nested;
}

static cl_int set_callback(cl_event handle, cl_int status,
                           void (*function)(cl_event, cl_int, void *), void *user)
{
    TRY(injected("clSetEventCallback"));
    event_record *event = look_up(EVENT, handle, "clSetEventCallback");
    if (!event)
        return CL_INVALID_EVENT;
    event_callback *callback = grow(NULL, 0, sizeof *callback);
    *callback = (event_callback){event, function, user};
    lock();
    event->head.children++;
    unlock();
    return driver.clSetEventCallback(handle, status, call_back, callback);
}

static cl_event create_user_event(cl_context context, cl_int *code)
{
    if (refused(injected("clCreateUserEvent"), code))
        return NULL;
    cl_event handle = driver.clCreateUserEvent(context, code);
    lock();
    record *owner = handle ? record_need(CONTEXT, context, "clCreateUserEvent") : NULL;
    if (owner) {
        event_record *event = record_add(EVENT, handle, sizeof *event, owner);
        event->unset = true;
    }
    unlock();
    return handle;
}

/* No fault is planned here: whoever waits for the event would hang, whatever the caller did. */
static cl_int set_user_event(cl_event handle, cl_int status)
{
    event_record *event = look_up(EVENT, handle, "clSetUserEventStatus");
    if (!event)
        return CL_INVALID_EVENT;
    lock();
    bool harms = status < 0 && event->awaited;
    if (!harms) {
        context_of(event)->awaited_user_events -= event->awaited;
        event->unset = event->awaited = false;
    }
    unlock();
    if (harms)
        return report("a user event that commands wait for is failed");
    return driver.clSetUserEventStatus(handle, status);
}

void install_events(cl_icd_dispatch *table)
{
    table->clWaitForEvents = wait;
    table->clGetEventInfo = get_event_info;
    table->clGetEventProfilingInfo = get_profiling_info;
    table->clSetEventCallback = set_callback;
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event;
}
