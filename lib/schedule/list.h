/* Command lists. */
#ifndef ASH_SCHEDULE_LIST_H
#define ASH_SCHEDULE_LIST_H

#include "lib/schedule/claim.h"

/* Adds a step to the list of `async`. It takes over one reference to the submission. */
ashlar_status ash_list_record(ash_submission *submission, const ashlar_async *async);

#endif
