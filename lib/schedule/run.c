/* What a job's `run` has to work with: lanes, marks and threads. */
#include "lib/schedule/run.h"

#include "lib/device/clock.h"

#include <stdlib.h>

#define PRUNE_EVERY 64

ashlar_status ash_run_lane(ash_run *run, ash_device *device, ash_lane lane, cl_command_queue *queue)
{
    return ash_queue_lane(run->queue, device, lane, queue);
}

ashlar_status ash_run_mark(ash_run *run, ash_device *device, cl_command_queue queue,
                           ash_mark **mark)
{
    if (run->marks.count > 0 && run->marks.count % PRUNE_EVERY == 0 && !run->queue->timing)
        ash_marks_prune(&run->marks);
    *mark = ash_marks_add(&run->marks, device, queue);
    return *mark ? ASHLAR_OK : ASH_FAIL_MEMORY();
}

ashlar_status ash_run_status(const ash_run *run)
{
    return ash_marks_status_now(&run->marks);
}

ashlar_status ash_run_catch_up(ash_run *run, size_t most)
{
    ash_mark *mark = ash_marks_last(&run->marks);
    for (size_t i = 0; mark && i < most; i++)
        mark = TAILQ_PREV(mark, ash_mark_list, link);
    return mark ? ash_mark_wait(mark) : ASHLAR_OK;
}

bool ash_run_may_group(ash_run *run, const ash_mark *mark)
{
    return run->unwatched && mark->device->quirks.shares_markers && !run->queue->timing &&
           !run->queue->shared && ash_marker_group_admits(&run->queue->marker_group);
}

void ash_run_group(ash_run *run, ash_mark *mark)
{
    ash_marker_group_add(&run->queue->marker_group, mark);
    if (run->queue->shared) /* another thread has just handed the lane out */
        ash_marker_group_break(&run->queue->marker_group);
}

ashlar_status ash_run_now(ashlar_context *context, ashlar_status (*work)(ash_run *run, void *user),
                          void *user)
{
    ash_run run;
    ash_run_init(&run, context->scheduler->own_queue);
    ashlar_status status = work(&run, user);
    ash_marks_wait(&run.marks);
    if (status == ASHLAR_OK)
        status = ash_marks_status(&run.marks);
    ash_marks_clear(&run.marks);
    return status;
}

typedef struct branch {
    ash_run run;
    int part;
    ashlar_status (*work)(ash_run *run, int part, void *user);
    void *user;
    pthread_t thread;
    ash_error error;
} branch;

static void *run_branch(void *user)
{
    branch *own = user;
    ash_error_keep(&own->error, own->work(&own->run, own->part, own->user));
    return NULL;
}

static ashlar_status start_branch(const ash_run *like, branch *own)
{
    ashlar_queue *queue = NULL;
    ASH_TRY(ash_queue_take(like->queue->scheduler, like->queue->timing, NULL, &queue));
    ash_run_init(&own->run, queue);
    own->run.interruptible = like->interruptible;
    ashlar_status status = ash_thread_start(&own->thread, run_branch, own);
    if (status != ASHLAR_OK)
        ashlar_queue_release(own->run.queue);
    return status;
}

/* Branches have lanes of their own, where nothing would order them after the user's commands. */
static ashlar_status finish_shared_lanes(const ashlar_queue *queue)
{
    for (int i = 0; queue->shared && i < queue->scheduler->context->device_count; i++) {
        cl_command_queue lane = queue->lanes[i * ASH_LANE_COUNT + ASH_LANE_MAIN];
        if (lane)
            ASH_TRY(ash_opencl(clFinish(lane), "clFinish"));
    }
    return ASHLAR_OK;
}

ashlar_status ash_run_parallel(ash_run *run, int parts,
                               ashlar_status (*work)(ash_run *run, int part, void *user),
                               void *user)
{
    if (parts <= 1)
        return parts == 1 ? work(run, 0, user) : ASHLAR_OK;
    ASH_TRY(finish_shared_lanes(run->queue));
    branch *branches = calloc((size_t)parts, sizeof *branches);
    if (!branches)
        return ASH_FAIL_MEMORY();
    ashlar_status status = ASHLAR_OK;
    int started = 1; /* part 0 stays on this thread */
    for (; started < parts; started++) {
        branches[started] = (branch){.part = started, .work = work, .user = user};
        status = start_branch(run, &branches[started]);
        if (status != ASHLAR_OK)
            break;
    }
    if (status == ASHLAR_OK)
        status = work(run, 0, user);
    for (int i = 1; i < started; i++) {
        pthread_join(branches[i].thread, NULL);
        ash_marks_append(&run->marks, &branches[i].run.marks);
        ashlar_queue_release(branches[i].run.queue);
        if (status == ASHLAR_OK)
            status = ash_error_raise(&branches[i].error);
        ash_error_clear(&branches[i].error);
    }
    free(branches);
    return status;
}

static ashlar_status mark_lane(ash_device *device, cl_command_queue lane, ash_marks *marks)
{
    ash_mark *mark = ash_marks_add(marks, device, lane);
    if (!mark)
        return ASH_FAIL_MEMORY();
    ASH_TRY(ash_opencl(clEnqueueMarkerWithWaitList(lane, 0, NULL, &mark->event),
                       "clEnqueueMarkerWithWaitList"));
    return ash_opencl(clFlush(lane), "clFlush");
}

static ashlar_status mark_lanes(ash_device *device, ash_marks *made, ash_mark ***marks)
{
    const ashlar_context *context = device->context;
    for (ashlar_queue *queue = context->scheduler->queues; queue; queue = queue->next)
        for (int i = 0; i < context->device_count; i++) {
            cl_command_queue lane = queue->lanes[i * ASH_LANE_COUNT + ASH_LANE_MAIN];
            if (lane && context->devices[i].info.cl_context == device->info.cl_context)
                ASH_TRY(mark_lane(&context->devices[i], lane, made));
        }
    *marks = calloc(made->count + 1, sizeof(ash_mark *));
    if (!*marks)
        return ASH_FAIL_MEMORY();
    size_t count = 0;
    for (ash_mark *mark = TAILQ_FIRST(&made->list); mark; mark = TAILQ_NEXT(mark, link))
        (*marks)[count++] = ash_mark_retain(mark);
    return ASHLAR_OK;
}

ashlar_status ash_device_mark_all(ash_device *device, ash_mark ***marks, size_t *count)
{
    ash_marks made;
    ash_marks_init(&made);
    *marks = NULL;
    ashlar_status status = mark_lanes(device, &made, marks);
    *count = status == ASHLAR_OK ? made.count : 0;
    ash_marks_clear(&made);
    return status;
}
