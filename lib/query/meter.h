/* A meter: how far a run has come, over all the tasks that it spreads. */
#ifndef ASH_QUERY_METER_H
#define ASH_QUERY_METER_H

#include "lib/query/request.h"

typedef struct ash_meter {
    const ash_request *request;
    uint64_t done; /* cells of the tasks so far */
    uint64_t total;
} ash_meter;

/* For a run that takes each of the source's cells once, or twice. */
ash_meter ash_meter_start(const ash_request *request, int passes);

/* ash_spread(), unless the context is interrupted. */
ashlar_status ash_meter_spread(ash_meter *meter, ash_run *run, ash_task task);

/* Counts cells that need no task. */
void ash_meter_add(ash_meter *meter, uint64_t cells);

#endif
