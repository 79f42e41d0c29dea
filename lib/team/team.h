/* A team of processes, from the inside.
 *
 * No rank may leave a collective call while others wait for it. So each call first does what can
 * fail on one rank alone, and agrees on the outcome; then passes every message, whatever goes
 * wrong meanwhile; and then agrees again.
 */
#ifndef ASH_TEAM_TEAM_H
#define ASH_TEAM_TEAM_H

#include "lib/array/array.h"
#include "lib/team/bridge.h"

/* Gives all ranks the failure of the lowest that has one. */
ashlar_status ash_team_agree(ash_team *team, ashlar_status status);

/* The same, and fails too if the ranks describe what they are doing differently. */
ashlar_status ash_team_agree_on(ash_team *team, ashlar_status status, const char *format, ...)
    ASHLAR_PRINTF(3, 4);

/* Agrees on a failure that was kept, and clears it. */
ashlar_status ash_team_conclude(ash_team *team, ash_error *error);

/* Refuses an array that is NULL, or that the team did not spread. */
static inline ashlar_status ash_team_check(const ash_team *team, const ashlar_array *array)
{
    if (!array)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the array is NULL");
    const ash_store *store = array->part.store;
    if (!store->peers || store->context != team->context)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "'%s' is not spread over this team", store->name);
    return ASHLAR_OK;
}

/* What tells a spread part from all others, alike on every rank. */
uint64_t ash_team_digest(uint64_t digest, const ash_part *part);

/* The cells of a part that a rank has: all of them, unless it is spread. False if none. */
bool ash_team_piece(const ash_part *part, int rank, ashlar_box *box);

/* The calls of the bridge. */
ashlar_status ash_team_create(ash_team *team, const ashlar_array_params *params,
                              ashlar_array **array);
ashlar_status ash_team_launch(ash_team *team, ashlar_kernel *kernel,
                              const ashlar_launch_params *params);
ashlar_status ash_team_query(ash_team *team, ashlar_query *query,
                             const ashlar_query_run_params *params, ashlar_array **result);
ashlar_status ash_team_copy(ash_team *team, ashlar_array *to, ashlar_array *from);
ashlar_status ash_team_deal(ash_team *team, ashlar_array *array, void *host, int root,
                            bool gathers);
ashlar_status ash_team_load(ash_team *team, const char *path,
                            const ashlar_array_params *array_params,
                            const ashlar_file_params *params, ashlar_array **array);
ashlar_status ash_team_read(ash_team *team, ashlar_array *array, const char *path,
                            const ashlar_file_params *params);
ashlar_status ash_team_save(ash_team *team, ashlar_array *array, const char *path,
                            const ashlar_file_params *params);

#endif
