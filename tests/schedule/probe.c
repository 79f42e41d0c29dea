/* Jobs that stand in for commands. */
#include "tests/schedule/probe.h"

#include <stdlib.h>

#define MAX_COMMANDS 4
#define MAX_DIGITS_VALUE 1000000000L

ashlar_context *context;
ashlar_queue *queues[QUEUES];
ashlar_fence *gate;
cell a;
cell b;

static cl_event commands[MAX_COMMANDS];
static size_t command_count;
static int destroyed;

static void count_destroyed(ash_resource *resource)
{
    pthread_mutex_destroy(&resource->lock);
    destroyed++;
}

static void set_up(void)
{
    context = test_context(NULL);
    for (int i = 0; i < QUEUES; i++)
        OK(ashlar_queue_create(context, NULL, &queues[i]));
    OK(ashlar_fence_create(context, &gate));
    ash_resource_init(&a.resource, "a", count_destroyed);
    ash_resource_init(&b.resource, "b", count_destroyed);
    a.value = b.value = destroyed = 0;
}

static void tear_down(void)
{
    ashlar_context_release(context);
    ash_resource_release(&a.resource);
    ash_resource_release(&b.resource);
    ck_assert_int_eq(destroyed, 2);
    while (command_count > 0)
        clReleaseEvent(commands[--command_count]);
}

TCase *probe_case(Suite *suite, const char *name)
{
    TCase *tests = test_case(suite, name);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    return tests;
}

typedef struct probe_job {
    ash_job job;
    ash_use uses[2];
    probe what;
} probe_job;

static ashlar_status run_probe(const ash_job *job, ash_run *run)
{
    const probe *what = &((const probe_job *)job)->what;
    if (what->fails)
        return ashlar_fail(ASHLAR_ERROR_FILE, "the probe failed");
    if (what->thread)
        *what->thread = pthread_self();
    if (what->seen)
        *what->seen = what->from->value;
    if (what->to)
        what->to->value =
            (what->overwrites ? 0 : what->to->value % (MAX_DIGITS_VALUE / 10) * 10) + what->digit;
    if (what->command) {
        ash_mark *mark = NULL;
        ASH_TRY(ash_run_mark(run, job->context->devices, NULL, &mark));
        clRetainEvent(what->command);
        mark->event = what->command;
    }
    return ASHLAR_OK;
}

static void free_probe(ash_job *job)
{
    free(job);
}

ashlar_status probe_submit(probe what, const ashlar_async *async)
{
    probe_job *made = test_allocate(sizeof *made);
    made->what = what;
    made->job = (ash_job){context, made->uses, .blocks = what.blocks, .run = run_probe,
                          .destroy = free_probe};
    if (what.from)
        made->uses[made->job.use_count++] = (ash_use){&what.from->resource, ASHLAR_READ};
    if (what.to)
        made->uses[made->job.use_count++] =
            (ash_use){&what.to->resource, what.overwrites ? ASHLAR_WRITE : ASHLAR_UPDATE};
    return ash_submit(&made->job, async);
}

ashlar_fence *probe_start(probe what, ashlar_queue *queue, ashlar_fence *wait)
{
    ashlar_fence *fence = NULL;
    OK(probe_submit(what,
                    ASYNC(.queue = queue, .wait = &wait, .wait_count = !!wait, .fence = &fence)));
    return fence;
}

cl_event probe_command(void)
{
    ck_assert_uint_lt(command_count, MAX_COMMANDS);
    cl_event made = clCreateUserEvent(context->devices->info.cl_context, NULL);
    ck_assert_ptr_nonnull(made);
    return commands[command_count++] = made;
}

void probe_end(cl_event command, cl_int status)
{
    ck_assert_int_eq(clSetUserEventStatus(command, status), CL_SUCCESS);
}

ashlar_status wait_for(ashlar_fence *fence)
{
    return ashlar_fence_wait(&fence, 1, NULL);
}

bool has_ended(ashlar_fence *fence)
{
    ashlar_status status =
        ashlar_fence_wait(&fence, 1, ASHLAR_PARAMS(ashlar_wait_params, .timeout_s = 0.02));
    return status != ASHLAR_ERROR_TIMEOUT;
}
