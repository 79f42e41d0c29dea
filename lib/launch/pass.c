/* Running a pass: each piece takes all its stages, on boxes that shrink to its own cells. */
#include "lib/launch/pass.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/launch/dispatch.h"
#include "lib/launch/faults.h"
#include "lib/launch/narrow.h"

#include <stdlib.h>

typedef struct passing {
    const ash_pass_plan *plan;
    ash_step *const *links;
    int link_count;
    bool visited;
    /* Each link as it is at the stage being enqueued. Visits take turns, so they can share them. */
    ash_step *steps[ASHLAR_MAX_DEPTH];
    ash_launch launches[ASHLAR_MAX_DEPTH];
} passing;

typedef struct staging {
    ash_run *run;
    const ash_stage *stage;
    const ash_launch *launch;
    const ash_piece *whole; /* of the pass */
} staging;

/* Launches a stage on `cells`, which the piece holds `at` a place that may be round an end. Seen
 * from there, they are an ordinary tile's. */
static ashlar_status launch_cells(const ashlar_box *at, const ashlar_box *cells, void *user)
{
    const staging *work = user;
    const ash_task *task = &work->launch->call->task;
    ash_piece piece;
    piece.device = work->whole->device;
    if (!ash_box_intersect(task->rank, cells, &task->box, &piece.box))
        return ASHLAR_OK;
    piece.turf = piece.box;
    for (int slot = 0; slot < task->binding_count; slot++) {
        const ash_binding *binding = &task->bindings[slot];
        uint16_t cyclic = work->whole->cyclic[work->stage->arrays[slot]];
        piece.places[slot] = work->whole->places[work->stage->arrays[slot]];
        piece.cyclic[slot] = 0;
        ash_view *view = &piece.places[slot].view;
        for (int axis = 0; axis < view->shape.rank; axis++) {
            const ashlar_reach_axis *rule = &binding->axes[axis];
            if (!(cyclic >> view->axis[axis] & 1))
                continue;
            view->start[view->axis[axis]] +=
                at->origin[rule->follows] - cells->origin[rule->follows];
            if (binding->boundary == ASHLAR_WRAP && (rule->below || rule->above))
                piece.cyclic[slot] |= (uint16_t)(1U << view->axis[axis]);
        }
    }
    ASH_TRY(ash_dispatch_piece(work->run, work->launch, &piece));
    for (int slot = 0; slot < task->binding_count; slot++)
        if (task->bindings[slot].access != ASHLAR_READ)
            piece.places[slot].shard->copies_fresh = false;
    return ASHLAR_OK;
}

/* A piece's box with a stage's margin, as the anchor would be needed at that reach. */
static ashlar_box grown(const ash_task *task, const ash_stage *stage, const ashlar_box *box)
{
    ash_binding walked = task->bindings[task->anchor];
    for (int axis = 0; axis < task->rank; axis++) {
        walked.axes[axis].below = stage->margin.below[axis];
        walked.axes[axis].above = stage->margin.above[axis];
    }
    return ash_binding_need(&walked, box);
}

static ashlar_status visit(ash_run *run, const ash_piece *piece, void *user)
{
    passing *p = user;
    const ash_pass_plan *plan = p->plan;
    const ash_task *task = &plan->task;
    p->visited = true;
    if (!ash_cell_count(task->rank, piece->box.extent))
        return ASHLAR_OK;
    for (int i = 0; i < p->link_count; i++)
        p->steps[i]->counter = p->links[i]->counter;
    for (const ash_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
        ash_step *step = p->steps[stage->link];
        for (int slot = 0; slot < step->call.task.binding_count; slot++)
            step->bindings[slot].part = plan->bindings[stage->arrays[slot]].part;
        ashlar_box box = grown(task, stage, &piece->box);
        ASH_TRY(ash_box_unwrap(&box, &task->bindings[task->anchor].part.view.shape, launch_cells,
                               &(staging){run, stage, &p->launches[stage->link], piece}));
        ash_step_count(step, 1);
    }
    return ASHLAR_OK;
}

static ashlar_status confirm(ash_run *run, ash_device *device, void *user)
{
    const passing *p = user;
    for (int i = 0; i < p->link_count; i++)
        ASH_TRY(ash_faults_collect(run, &p->launches[i], &p->links[i]->call, device, NULL));
    return ASHLAR_OK;
}

static ashlar_status spread(ash_run *run, passing *p)
{
    static const ash_memo_key no_key;
    for (int i = 0; i < p->link_count; i++) {
        const ash_call *call = &p->links[i]->call;
        if (!(p->steps[i] = ash_step_create(call)))
            return ASH_FAIL_MEMORY();
        for (int slot = 0; slot < call->task.binding_count; slot++) {
            p->steps[i]->bindings[slot] = ash_narrow_binding(call, slot);
            /* Faults are told by the links, since visits change the steps meanwhile. */
            p->links[i]->bindings[slot].narrowed = p->steps[i]->bindings[slot].narrowed;
        }
        p->launches[i] = (ash_launch){&p->steps[i]->call, &no_key};
    }
    ash_task task = p->plan->task;
    task.visit = visit;
    task.confirm = confirm;
    task.user = p;
    task.progress = p->links[0]->call.task.progress;
    task.progress_user = p->links[0]->call.task.progress_user;
    return ash_spread(run, &task);
}

ashlar_status ash_pass_run(ash_run *run, const ash_pass_plan *plan, ash_step *const *links,
                           bool *ran)
{
    passing p = {plan, links, plan->stages[plan->stage_count - 1].link + 1};
    ashlar_status status = spread(run, &p);
    for (int i = 0; i < p.link_count; i++) {
        ash_records_abandon(&links[i]->call.kernel->records, &p.launches[i]);
        free(p.steps[i]);
    }
    *ran = status != ASHLAR_ERROR_MEMORY || p.visited || plan->task.remote;
    return *ran ? status : ASHLAR_OK;
}
