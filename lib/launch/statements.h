/* Statements: what a kernel says once of how its arrays are bound. */
#ifndef ASH_LAUNCH_STATEMENTS_H
#define ASH_LAUNCH_STATEMENTS_H

#include "lib/source/summary.h"

/* What a kernel states of one of its arrays. */
typedef struct ash_statement {
    ashlar_arg arg; /* with no name if nothing is stated; it owns its type and value */
    ashlar_reach reach;
} ash_statement;

/* Makes one for each of the source's arrays, if any is stated. Free them also after a failure. */
ashlar_status ash_statements_read(const ash_source *source, const ashlar_kernel_params *params,
                                  ash_statement **all);
void ash_statements_free(const ash_source *source, ash_statement *all);

#endif
