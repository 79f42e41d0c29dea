/* Making one rank's failure that of all. Nothing here allocates. */
#include "lib/team/team.h"

#include "lib/base/number.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define DESCRIPTION_BYTES 1024

typedef struct failure {
    ashlar_status status;
    int opencl_code;
    char message[ASH_MESSAGE_BYTES];
} failure;

static ashlar_status share_failure(ash_team *team, ashlar_status status, int rank)
{
    failure shared = {status, ashlar_error_opencl_code()};
    snprintf(shared.message, sizeof shared.message, "%s", ashlar_error_message());
    ASH_TRY(team->link->broadcast(team, &shared, sizeof shared, rank));
    ashlar_fail(shared.status, "rank %d: %s", rank, shared.message);
    ash_error_set_opencl_code(shared.opencl_code);
    return shared.status;
}

static ashlar_status share_difference(ash_team *team, const char *description)
{
    char first[DESCRIPTION_BYTES] = "";
    snprintf(first, sizeof first, "%s", description);
    ASH_TRY(team->link->broadcast(team, first, sizeof first, 0));
    ashlar_status status = ASHLAR_OK;
    if (strcmp(first, description) != 0)
        status = ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                          "the ranks differ: this one asks for %s, and rank 0 for %s", description,
                          first);
    return ash_team_agree(team, status);
}

static ashlar_status agree(ash_team *team, ashlar_status status, const char *description)
{
    uint64_t digest = ash_digest(ASH_DIGEST_START, description, strlen(description));
    uint64_t values[] = {status == ASHLAR_OK ? 0 : (uint64_t)(team->size - team->rank), digest,
                         ~digest};
    ASH_TRY(team->link->maximum(team, values, ASH_COUNT(values)));
    if (values[0])
        return share_failure(team, status, team->size - (int)values[0]);
    return values[1] == ~values[2] ? status : share_difference(team, description);
}

ashlar_status ash_team_agree(ash_team *team, ashlar_status status)
{
    return agree(team, status, "agreement");
}

ashlar_status ash_team_agree_on(ash_team *team, ashlar_status status, const char *format, ...)
{
    char description[DESCRIPTION_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(description, sizeof description, format, arguments);
    va_end(arguments);
    return agree(team, status, description);
}

ashlar_status ash_team_conclude(ash_team *team, ash_error *error)
{
    return ash_team_agree(team, ash_error_take(error));
}
