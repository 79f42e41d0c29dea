/* Queues and their lanes. */
#ifndef ASH_SCHEDULE_QUEUE_H
#define ASH_SCHEDULE_QUEUE_H

#include "lib/schedule/fence.h"
#include "lib/schedule/marker_group.h"

/* A queue has these cl_command_queues on each device, made when first used. */
typedef enum ash_lane {
    ASH_LANE_MAIN,
    ASH_LANE_UP,
    ASH_LANE_DOWN,
    ASH_LANE_UPKEEP, /* for commands that wait for no other, so that an allocation can await them */
    ASH_LANE_COUNT
} ash_lane;

/* Marks name its lanes, so a queue lasts as long as its context. An unused one is used again. */
struct ashlar_queue {
    ash_scheduler *scheduler;
    ashlar_queue *next;
    bool timing;
    cl_command_queue adopted; /* the caller's, which is among the lanes */
    int holders;

    ash_marker_group marker_group;
    /* The user has a lane. A group's marker could be stuck there behind the user's commands. */
    atomic_bool shared;

    ash_sequence sequence;
    unsigned submitted;

    bool has_worker;
    pthread_t worker;

    _Atomic(cl_command_queue) lanes[]; /* ASH_LANE_COUNT for each device */
};

ashlar_status ash_queue_take(ash_scheduler *scheduler, bool timing, cl_command_queue adopted,
                             ashlar_queue **queue);
void ash_queue_retain(ashlar_queue *queue); /* undone by ashlar_queue_release() */
void ash_queue_destroy(ashlar_queue *queue);
void ash_queue_wait(ashlar_queue *queue);
ashlar_status ash_queue_lane(ashlar_queue *queue, ash_device *device, ash_lane lane,
                             cl_command_queue *found);
/* Takes NULL as the context's own queue, and refuses another context's. */
ashlar_status ash_queue_resolve(ashlar_context *context, ashlar_queue **queue);

/* Whether the user has a lane, where commands can be held behind a user event. */
bool ash_queues_are_shared(const ashlar_context *context);

/* Whether such an event may stand for a fence that the host has yet to signal. */
bool ash_queues_may_await_signal(const ashlar_context *context);

#endif
