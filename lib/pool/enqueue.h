/* The pools' own commands. */
#ifndef ASH_POOL_ENQUEUE_H
#define ASH_POOL_ENQUEUE_H

#include "lib/pool/command.h"

/* Runs a command to its end. It makes no room, and so is safe under the pool set's lock. */
ashlar_status ash_enqueue_now(ash_command *command);

#endif
