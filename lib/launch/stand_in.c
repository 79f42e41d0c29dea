/* Stand-ins: the storage that transient arrays need where a chain runs link by link. */
#include "lib/launch/stand_in.h"

#include "lib/launch/run_call.h"
#include "lib/move/copy.h"
#include "lib/spread/tiling.h"

#include <stdlib.h>

typedef struct ash_stand_in {
    const ash_store *transient;
    ash_store *store;
    SLIST_ENTRY(ash_stand_in) link;
} ash_stand_in;

/* A transient array's own pool is the host's. */
static ashlar_status create(ash_run *run, ash_stand_in *stand_in, bool on_host)
{
    const ash_store *transient = stand_in->transient;
    ashlar_array_params params = {.struct_size = sizeof params,
                                  .type = transient->type,
                                  .shape = transient->shape,
                                  .pool = on_host ? transient->pool : NULL,
                                  .device =
                                      transient->shard_count ? transient->shards->device->index : 0,
                                  .name = transient->name};
    ashlar_status status =
        ash_store_create_immovable(transient->context, &params, &stand_in->store);
    if (status == ASHLAR_ERROR_MEMORY && !on_host)
        return create(run, stand_in, true);
    ASH_TRY(status);
    return ash_clear(run, (ash_part[]){ash_part_whole(stand_in->store)});
}

static ashlar_status replace(ash_run *run, ash_part *part, bool on_host, ash_stand_ins *made)
{
    ash_stand_in *found = SLIST_FIRST(made);
    while (found && found->transient != part->store)
        found = SLIST_NEXT(found, link);
    if (!found) {
        if (!(found = malloc(sizeof *found)))
            return ASH_FAIL_MEMORY();
        *found = (ash_stand_in){part->store};
        SLIST_INSERT_HEAD(made, found, link);
        ASH_TRY(create(run, found, on_host));
    }
    part->store = found->store;
    return ASHLAR_OK;
}

ashlar_status ash_stand_ins_bind(ash_run *run, ash_step *const *links, int count,
                                 ash_stand_ins *made)
{
    bool on_host = false;
    for (int i = 0; i < count; i++)
        on_host |= ash_task_streams(&links[i]->call.task);
    for (int i = 0; i < count; i++) {
        ash_step *link = links[i];
        for (int slot = 0; slot < link->call.task.binding_count; slot++)
            if (link->bindings[slot].part.store->resource.transient)
                ASH_TRY(replace(run, &link->bindings[slot].part, on_host, made));
        link->call.job.blocks = ash_call_blocks(&link->call);
    }
    return ASHLAR_OK;
}

void ash_stand_ins_release(ash_stand_ins *made)
{
    for (ash_stand_in *first = NULL; (first = SLIST_FIRST(made)); free(first)) {
        SLIST_REMOVE_HEAD(made, link);
        if (first->store)
            ash_resource_release(&first->store->resource);
    }
}
