/* Taking blocks from pools, and giving them back. */
#ifndef ASH_POOL_ALLOCATE_H
#define ASH_POOL_ALLOCATE_H

#include "lib/pool/block.h"

ashlar_status ash_block_create(const ash_block_request *request, ashlar_block **block);

/* Never blocks and cannot fail. The memory is reused once the block's commands are done. */
void ash_block_release(ashlar_block *block);

/* Whether every command that used a block that is about to be released is done, the user's own
 * too. It never blocks. */
bool ash_block_idle(ashlar_block *block);

/* The user has the block's cl_mem: it never moves, and is reused only after all main lanes. */
void ash_block_export(ashlar_block *block);

#endif
