/* Memos: what a kernel's latest launches came to, so that one like them need not be planned again.
 *
 * A memo's key is the very bytes that planning reads, so nothing can be left out of it. It names
 * storage by serial numbers that are never used twice, so it cannot go stale; it only stops being
 * found.
 */
#ifndef ASH_LAUNCH_MEMO_H
#define ASH_LAUNCH_MEMO_H

#include "lib/pool/command.h"

/* A launch that passes one of these is planned every time. */
#define ASH_MEMO_KEY_PARTS 64
#define ASH_MEMO_ARGS 64
#define ASH_MEMO_ARG_BYTES 1024

#define ASH_MEMOS 4 /* enough for arrays that take turns */

typedef struct ash_memo_key {
    size_t count;
    size_t bytes;
    struct {
        const void *data;
        size_t bytes;
    } parts[ASH_MEMO_KEY_PARTS];
} ash_memo_key;

typedef struct ash_memo_arg {
    ash_block_use use; /* if its block is set; else bytes of the memo's data */
    uint32_t bytes;    /* with neither, it is one of the call's values */
    bool is_local;
} ash_memo_arg;

typedef struct ash_memo {
    char *key;
    size_t key_bytes; /* 0 if the memo is empty */
    ash_kernel *kernel;
    ash_range range;
    ash_memo_arg args[ASH_MEMO_ARGS];
    char data[ASH_MEMO_ARG_BYTES];
} ash_memo;

/* All zeros is empty. */
typedef struct ash_memos {
    atomic_bool busy; /* a thread that finds it set does without, and so never waits */
    unsigned written;
    ash_memo memos[ASH_MEMOS];
} ash_memos;

void ash_memos_free(ash_memos *memos);

/* Adds bytes, which stay where they are, to a key that began with `count` and `bytes` at 0. */
static inline void ash_memo_key_add(ash_memo_key *key, const void *data, size_t bytes)
{
    if (key->count < ASH_MEMO_KEY_PARTS) {
        key->parts[key->count].data = data;
        key->parts[key->count].bytes = bytes;
    }
    key->count++;
    key->bytes += bytes;
}

/* Appends the call's value for one of a kernel's parameters. */
typedef ashlar_status ash_memo_value(const void *call, const ash_parameter *parameter,
                                     ash_args *args);

/* Launches as a memo with the key says, if there is one. */
ashlar_status ash_memo_launch(ash_run *run, ash_memos *memos, const ash_memo_key *key,
                              ash_memo_value *pass_value, const void *call, bool *found);

/* Remembers a launch. `values` has a bit for each argument that is one of the call's values. */
void ash_memo_write(ash_memos *memos, const ash_memo_key *key, ash_kernel *kernel,
                    const ash_args *args, uint64_t values, const ash_range *range);

#endif
