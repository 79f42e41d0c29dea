/* A meter: how far a run has come, over all the tasks that it spreads. */
#include "lib/query/meter.h"

#include "lib/base/box.h"

ash_meter ash_meter_start(const ash_request *request, int passes)
{
    uint64_t cells = ash_cell_count(request->shape.rank, request->shape.extent);
    return (ash_meter){request, 0, cells * (uint64_t)passes};
}

/* The end of a task is told once, by ash_meter_add(). */
static void tell(void *user, uint64_t done, uint64_t total)
{
    const ash_meter *meter = user;
    if (done < total)
        meter->request->progress(meter->request->progress_user, meter->done + done, meter->total);
}

void ash_meter_add(ash_meter *meter, uint64_t cells)
{
    meter->done += cells;
    if (meter->request->progress && cells)
        meter->request->progress(meter->request->progress_user, meter->done, meter->total);
}

ashlar_status ash_meter_spread(ash_meter *meter, ash_run *run, ash_task task)
{
    ASH_TRY(ash_check_interrupt(task.context));
    task.progress = meter->request->progress ? tell : NULL;
    task.progress_user = meter;
    ASH_TRY(ash_spread(run, &task));
    ash_meter_add(meter, ash_cell_count(task.rank, task.box.extent));
    return ASHLAR_OK;
}
