/* Queues: what each command comes after, holding commands until a flush, and failing them. */
#include "tests/strict/layer.h"

#include <stdlib.h>

uint64_t ticks_get(const ticks *clock, size_t queue)
{
    return queue < clock->count ? clock->of_queue[queue] : 0;
}

static void ticks_raise(ticks *clock, size_t queue, uint64_t tick)
{
    if (queue >= clock->count) {
        clock->of_queue =
            grow(clock->of_queue, clock->count * sizeof tick, (queue + 1) * sizeof tick);
        clock->count = queue + 1;
    }
    if (clock->of_queue[queue] < tick)
        clock->of_queue[queue] = tick;
}

void ticks_merge(ticks *into, const ticks *from)
{
    for (size_t queue = from->count; queue-- > 0;)
        ticks_raise(into, queue, from->of_queue[queue]);
}

static void clear_queue(record *head)
{
    queue_record *queue = (queue_record *)head;
    pthread_mutex_destroy(&queue->enqueueing);
    free(queue->last.of_queue);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code)
{
    if (refused(injected("clCreateCommandQueue"), code))
        return NULL;
    cl_command_queue handle = driver.clCreateCommandQueue(context, device, properties, code);
    lock();
    context_record *owner = handle ? record_need(CONTEXT, context, "clCreateCommandQueue") : NULL;
    if (owner) {
        queue_record *queue = record_add(QUEUE, handle, sizeof *queue, owner);
        queue->head.clear = clear_queue;
        pthread_mutex_init(&queue->enqueueing, NULL);
        queue->device = device;
        queue->index = owner->queue_count++;
    }
    unlock();
    return handle;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t room,
                             void *to, size_t *needed)
{
    TRY(injected("clGetCommandQueueInfo"));
    return driver.clGetCommandQueueInfo(queue, name, room, to, needed);
}

static cl_int admit_wait(command *c, cl_event handle)
{
    event_record *event = record_need(EVENT, handle, c->call);
    if (!event)
        return CL_INVALID_EVENT_WAIT_LIST;
    if (context_of(event) != context_of(c->on))
        return report("%s waits for an event of another context", c->call);
    if (event->head.parent->kind == QUEUE) {
        queue_record *other = (queue_record *)event->head.parent;
        if (other != c->on && other->flushed < ticks_get(&event->after, other->index))
            return report("%s waits for an event whose queue is not flushed", c->call);
        c->on->unknowable |= other->unknowable;
    } else if (event->unset) {
        context_of(event)->awaited_user_events += !event->awaited;
        event->awaited = c->on->unknowable = true;
    }
    c->fails |= event->failed;
    ticks_merge(&c->after, &event->after);
    return CL_SUCCESS;
}

static cl_int admit(command *c)
{
    if (!c->wait_count != !c->waits)
        return report("%s: a wait list and its length disagree", c->call);
    context_record *context = context_of(c->on);
    ticks_merge(&c->after, &c->on->last);
    ticks_merge(&c->after, &context->synchronised);
    ticks_raise(&c->after, c->on->index, ticks_get(&c->on->last, c->on->index) + 1);
    for (cl_uint i = 0; i < c->wait_count; i++)
        TRY(admit_wait(c, c->waits[i]));
    for (size_t i = 0; i < c->use_count; i++)
        TRY(buffer_admit(c, &c->uses[i]));
    c->fails |= command_fails(c->call, context->head.handle);
    return CL_SUCCESS;
}

static void wait_behind_gate(command *c)
{
    if (!c->on->gate)
        c->on->gate = driver.clCreateUserEvent(context_of(c->on)->head.handle, NULL);
    c->gated_waits = grow(NULL, 0, (c->wait_count + 1) * sizeof(cl_event));
    for (cl_uint i = 0; i < c->wait_count; i++)
        c->gated_waits[i] = c->waits[i];
    c->gated_waits[c->wait_count++] = c->on->gate;
    c->waits = c->gated_waits;
}

cl_int command_begin(command *c)
{
    TRY(injected(c->call));
    if (c->blocking)
        TRY(check_may_block(c->call));
    c->on = look_up(QUEUE, c->queue, c->call);
    if (!c->on)
        return CL_INVALID_COMMAND_QUEUE;
    pthread_mutex_lock(&c->on->enqueueing);
    lock();
    cl_int code = admit(c);
    unlock();
    if (code != CL_SUCCESS)
        return command_end(c, code);
    if (pretended.discrete)
        wait_behind_gate(c);
    return CL_SUCCESS;
}

cl_int enqueue_nothing(command *c)
{
    return driver.clEnqueueMarkerWithWaitList(c->queue, WAITS(*c));
}

static void clear_event(record *head)
{
    free(((event_record *)head)->after.of_queue);
}

static void note(command *c)
{
    lock();
    for (size_t i = 0; i < c->use_count && !c->on->unknowable; i++)
        buffer_note(c, &c->uses[i]);
    ticks_merge(&c->on->last, &c->after);
    event_record *event = record_add(EVENT, c->made, sizeof *event, c->on);
    event->head.clear = clear_event;
    event->failed = c->fails;
    ticks_merge(&event->after, &c->after);
    unlock();
}

cl_int command_end(command *c, cl_int code)
{
    if (code == CL_SUCCESS)
        note(c);
    pthread_mutex_unlock(&c->on->enqueueing);
    free(c->gated_waits);
    free(c->after.of_queue);
    TRY(code);
    if (c->blocking)
        code = wait_for_events(1, &c->made);
    if (c->event && code == CL_SUCCESS)
        *c->event = c->made;
    else
        clReleaseEvent(c->made);
    return code;
}

void queue_open_gate(queue_record *queue)
{
    pthread_mutex_lock(&queue->enqueueing);
    cl_event gate = queue->gate;
    queue->gate = NULL;
    lock();
    queue->flushed = ticks_get(&queue->last, queue->index);
    unlock();
    pthread_mutex_unlock(&queue->enqueueing);
    if (gate) {
        driver.clSetUserEventStatus(gate, CL_COMPLETE);
        driver.clReleaseEvent(gate);
    }
}

/* Flushes and waits do their work before a planned fault, or no caller could ever go on safely. */
static cl_int flush(cl_command_queue handle)
{
    queue_record *queue = look_up(QUEUE, handle, "clFlush");
    if (!queue)
        return CL_INVALID_COMMAND_QUEUE;
    queue_open_gate(queue);
    TRY(driver.clFlush(handle));
    return injected("clFlush");
}

/* As the spec allows, it says nothing of commands that failed. */
static cl_int finish(cl_command_queue handle)
{
    TRY(check_may_block("clFinish"));
    queue_record *queue = look_up(QUEUE, handle, "clFinish");
    if (!queue)
        return CL_INVALID_COMMAND_QUEUE;
    ticks finished = {0};
    lock();
    ticks_merge(&finished, &queue->last);
    unlock();
    queue_open_gate(queue);
    cl_int code = driver.clFinish(handle);
    lock();
    ticks_merge(&context_of(queue)->synchronised, &finished);
    unlock();
    free(finished.of_queue);
    TRY(code);
    return injected("clFinish");
}

static cl_int marker(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event)
{
    command c = {"clEnqueueMarkerWithWaitList", queue, count, waits, event};
    RUN(c, enqueue_nothing(&c));
}

static cl_int barrier(cl_command_queue queue, cl_uint count, const cl_event *waits, cl_event *event)
{
    command c = {"clEnqueueBarrierWithWaitList", queue, count, waits, event};
    RUN(c, driver.clEnqueueBarrierWithWaitList(queue, WAITS(c)));
}

void install_queues(cl_icd_dispatch *table)
{
    table->clCreateCommandQueue = create_queue;
    table->clGetCommandQueueInfo = get_queue_info;
    table->clFlush = flush;
    table->clFinish = finish;
    table->clEnqueueMarkerWithWaitList = marker;
    table->clEnqueueBarrierWithWaitList = barrier;
}
