/* Taking turns at a context's memory. Whoever waits holds the turn, so no new stream overtakes it.
 */
#include "lib/pool/turn.h"

#include "lib/device/clock.h"
#include "lib/pool/pool_set.h"
#include "lib/pool/reclaim.h"

/* How many turns and streams this thread is within. A progress callback may launch again. */
static _Thread_local int depth;

/* With the turn. `own` is 1 if the caller counts among the streams that have begun. */
static ashlar_status attempt_as_streams_end(ash_pool_set *pool_set, uint64_t own,
                                            ash_attempt *attempt, void *user)
{
    for (;;) {
        uint64_t ended = pool_set->streams_ended;
        bool alone = ended + own == pool_set->streams_begun;
        ashlar_status status = attempt(user, alone);
        if (status != ASHLAR_ERROR_MEMORY || alone)
            return status;
        for (double start_s = ash_now_s(); pool_set->streams_ended == ended;)
            ash_sleep_s(ash_pause_s(start_s));
    }
}

ashlar_status ash_turn_allocate(ashlar_context *context, ash_attempt *attempt, void *user)
{
    ash_pool_set *pool_set = NULL;
    ASH_TRY(ash_pool_set_get(context, &pool_set));
    uint64_t ended = pool_set->streams_ended;
    ashlar_status status = attempt(user, true);
    if (status != ASHLAR_ERROR_MEMORY || depth > 0 || pool_set->streams_begun == ended)
        return status;
    pthread_mutex_lock(&pool_set->turn);
    depth++;
    status = attempt_as_streams_end(pool_set, 0, attempt, user);
    depth--;
    pthread_mutex_unlock(&pool_set->turn);
    return status;
}

/* Kept copies count as free, but small ones may pin slabs that do not. */
static ashlar_status begin(ash_pool_set *pool_set, bool waits, ash_attempt *attempt, void *user)
{
    ashlar_status status =
        waits ? attempt_as_streams_end(pool_set, 1, attempt, user) : attempt(user, true);
    bool dropped = false;
    while (status == ASHLAR_ERROR_MEMORY && ash_reclaim_kept(pool_set, NULL))
        dropped = true;
    return dropped ? attempt(user, true) : status;
}

ashlar_status ash_turn_begin_stream(ashlar_context *context, ash_attempt *attempt, void *user)
{
    ash_pool_set *pool_set = NULL;
    ASH_TRY(ash_pool_set_get(context, &pool_set));
    bool waits = depth++ == 0;
    if (waits) {
        pthread_mutex_lock(&pool_set->turn);
        pool_set->streams_begun++;
    }
    ashlar_status status = begin(pool_set, waits, attempt, user);
    if (status != ASHLAR_OK)
        pool_set->streams_ended += --depth == 0;
    if (waits)
        pthread_mutex_unlock(&pool_set->turn);
    return status;
}

void ash_turn_end_stream(ashlar_context *context)
{
    ash_pool_set *pool_set = NULL;
    if (--depth == 0 && ash_pool_set_get(context, &pool_set) == ASHLAR_OK)
        pool_set->streams_ended++;
}

void ash_turn_join(void)
{
    depth++;
}

void ash_turn_leave(void)
{
    depth--;
}
