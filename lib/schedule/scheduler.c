/* The scheduler's life, which its fences may stretch past its context's. */
#include "lib/schedule/scheduler.h"

#include "lib/device/clock.h"

#include <stdlib.h>

ashlar_status ash_scheduler_create(ashlar_context *context, ash_scheduler **made)
{
    ash_scheduler *scheduler = malloc(sizeof *scheduler);
    if (!scheduler)
        return ASH_FAIL_MEMORY();
    *scheduler = (ash_scheduler){.references = 1, .context = context, .give_up_s = ASH_NEVER};
    pthread_mutex_init(&scheduler->lock, NULL);
    ash_condition_init(&scheduler->changed);
    *made = scheduler;
    return ASHLAR_OK;
}

void ash_scheduler_drop(ash_scheduler *scheduler)
{
    if (--scheduler->references > 0)
        return;
    pthread_cond_destroy(&scheduler->changed);
    pthread_mutex_destroy(&scheduler->lock);
    free(scheduler);
}
