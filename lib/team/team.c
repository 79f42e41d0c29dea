/* Starting a team, with a device for each rank, and handing its calls over the bridge. */
#include "lib/team/team.h"

#include "lib/base/params.h"
#include "lib/base/text.h"
#include "lib/device/machine.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int index_of(const ash_machine *machine, cl_device_id id)
{
    int index = 0;
    while (index < machine->count - 1 && machine->devices[index].cl_device != id)
        index++;
    return index;
}

/* A selector that is listed again takes the next device that it matches, round and round. */
static ashlar_status select_again(const char *selector, int times, cl_device_id *chosen, int *count)
{
    ashlar_text list = {0};
    for (int i = 0; i < times; i++)
        ashlar_text_add(&list, "%s%s", i ? "," : "", selector);
    ashlar_status status = ash_text_status(&list);
    if (status == ASHLAR_OK)
        status = ash_machine_select(list.data, chosen, count);
    free(list.data);
    return status;
}

static ashlar_status choose_device(ash_machine *machine, const char *list, int turn, int *index)
{
    cl_device_id chosen[ASHLAR_MAX_DEVICES];
    int count = 0;
    ASH_TRY(ash_machine_scan(machine));
    ASH_TRY(ash_machine_select(list, chosen, &count));
    *index = index_of(machine, chosen[turn % count]);
    if (count > 1 || machine->count == 1)
        return ASHLAR_OK;
    list = list ? list : getenv("ASHLAR_DEVICE");
    ashlar_device_kind kind = machine->devices[*index].kind;
    if (!list || !*list)
        list = kind == ASHLAR_DEVICE_GPU ? "gpu" : kind == ASHLAR_DEVICE_CPU ? "cpu" : "other";
    ASH_TRY(select_again(list, turn % ASHLAR_MAX_DEVICES + 1, chosen, &count));
    *index = index_of(machine, chosen[count - 1]);
    return ASHLAR_OK;
}

static ashlar_status create_context(ash_team *team, const ashlar_context_params *params)
{
    ashlar_context_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    char device[16];
    if (!ours.cl_context && !ours.cl_queue) {
        ash_machine machine = {0};
        int index = 0;
        ashlar_status status = choose_device(&machine, ours.devices, team->node_rank, &index);
        free(machine.devices);
        ASH_TRY(status);
        snprintf(device, sizeof device, "%d", index);
        ours.devices = device;
    }
    return ashlar_context_create(&ours, &team->context);
}

static ashlar_status start(ash_team *team, const ashlar_context_params *params,
                           ashlar_status status)
{
    return ash_team_agree(team, status == ASHLAR_OK ? create_context(team, params) : status);
}

static ashlar_status owned(ash_team *team, ashlar_array *array, int rank, ashlar_box *box)
{
    ASH_TRY(ash_team_check(team, array));
    if (rank < 0 || rank >= team->size)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "there is no rank %d: the team has %d", rank,
                        team->size);
    if (!ash_team_piece(&array->part, rank, box))
        *box = (ashlar_box){0};
    return ASHLAR_OK;
}

ashlar_status ashlar_private_team_calls(const char *version, const ash_team_calls **calls)
{
    static const ash_team_calls table = {.start = start,
                                         .agree = ash_team_agree,
                                         .create = ash_team_create,
                                         .owned = owned,
                                         .launch = ash_team_launch,
                                         .query = ash_team_query,
                                         .copy = ash_team_copy,
                                         .deal = ash_team_deal,
                                         .load = ash_team_load,
                                         .read = ash_team_read,
                                         .save = ash_team_save};
    if (strcmp(version, PACKAGE_VERSION) != 0)
        return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED, "libashlar-mpi %s cannot work with libashlar %s",
                        version, PACKAGE_VERSION);
    *calls = &table;
    return ASHLAR_OK;
}
