/* What a command waits for, given a block's history. User events stand for running commands. */
#include "lib/pool/history.h"
#include "lib/schedule/run.h"
#include "tests/pool/blocks.h"

#define QUEUES 10
#define COMMANDS 200

typedef struct command {
    ash_mark *mark;
    bool writes;
    bool after[COMMANDS]; /* the commands that it follows, at any remove */
} command;

static void follow(command *commands, int later, int earlier)
{
    commands[later].after[earlier] = true;
    for (int i = 0; i < earlier; i++)
        commands[later].after[i] |= commands[earlier].after[i];
}

static void order(command *commands, int now, ash_history *history)
{
    command *own = &commands[now];
    ash_waits waits = {0};
    ash_history_order(history, own->mark->queue, own->writes, &waits);
    ash_history_add(history, own->mark, own->writes);
    for (int i = 0; i < now; i++) {
        bool same_queue = commands[i].mark->queue == own->mark->queue;
        bool waited = false;
        for (cl_uint wait = 0; wait < waits.count; wait++)
            waited |= waits.events[wait] == commands[i].mark->event;
        if (waited && same_queue)
            ck_abort_msg("command %d waits for its own queue", now);
        if (waited || same_queue)
            follow(commands, now, i);
    }
}

START_TEST(commands_that_conflict_are_ordered_among_any_number_of_queues)
{
    static command commands[COMMANDS];
    ashlar_context *context = test_context(NULL);
    cl_context theirs = device_of(context).cl_context;
    cl_command_queue lanes[QUEUES];
    for (int i = 0; i < QUEUES; i++) {
        ashlar_queue *queue = NULL;
        OK(ashlar_queue_create(context, NULL, &queue));
        lanes[i] = queue_of(context, queue);
    }
    ash_history history = {0};
    uint64_t seed = 1;
    for (int now = 0; now < COMMANDS; now++) {
        command *own = &commands[now];
        own->writes = test_random(&seed) % 16 == 0;
        own->mark = ash_mark_new(context->devices, lanes[test_random(&seed) % QUEUES]);
        own->mark->event = clCreateUserEvent(theirs, NULL);
        order(commands, now, &history);
        for (int i = 0; i < now; i++)
            if ((own->writes || commands[i].writes) && !own->after[i])
                ck_abort_msg("command %d may overtake %d", now, i);
    }
    ck_assert(!ash_marks_settle(history.marks, ASH_HISTORY_MARKS, false));
    for (int i = 0; i < COMMANDS; i++) {
        CL_OK(clSetUserEventStatus(commands[i].mark->event, CL_COMPLETE));
        ash_mark_release(commands[i].mark);
    }
    ck_assert(ash_marks_settle(history.marks, ASH_HISTORY_MARKS, false));
    ashlar_context_release(context);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("history");
    tcase_add_test(test_case(suite, "order"),
                   commands_that_conflict_are_ordered_among_any_number_of_queues);
    return suite;
}
