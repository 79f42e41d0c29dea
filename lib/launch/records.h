/* Records: the small buffers that tell a kernel its rules, and in which it reports a fault. They
 * are outside the pools and the budget, so that guards change no plan. */
#ifndef ASH_LAUNCH_RECORDS_H
#define ASH_LAUNCH_RECORDS_H

#include "lib/codegen/record.h"
#include "lib/device/device.h"

#include <pthread.h>

typedef struct ash_record ash_record;

/* A kernel keeps those that its launches left as they were, since the next are likely the same. */
typedef struct ash_records {
    pthread_mutex_t lock;
    ash_record *first;
} ash_records;

/* Who is using a record: one run of a launch, on one queue. */
typedef struct ash_record_user {
    const void *launch;
    cl_command_queue queue;
} ash_record_user;

void ash_records_init(ash_records *records);
void ash_records_destroy(ash_records *records);

/* Gives a buffer that holds these bytes, and is the user's until it is collected. */
ashlar_status ash_records_take(ash_records *records, ash_record_user user, ash_device *device,
                               const void *content, size_t bytes, cl_mem *buffer);

/* Waits for the user's queue if it has records, and gives what they report: a fault before a lent
 * address. With `keeps`, those that report nothing can be taken again. */
ashlar_status ash_records_collect(ash_records *records, ash_record_user user, bool keeps,
                                  ash_fault *fault);

/* Releases what a launch has not collected, on any queue. */
void ash_records_abandon(ash_records *records, const void *launch);

#endif
