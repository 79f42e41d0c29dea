/* Memos: what a kernel's latest launches came to, so that one like them need not be planned again.
 *
 * A memo's key holds all that planning reads of a call and its arrays, and names storage by serial
 * numbers that are never used twice. So a memo cannot go stale; it only stops being found.
 */
#ifndef ASH_LAUNCH_MEMO_H
#define ASH_LAUNCH_MEMO_H

#include "lib/pool/command.h"

/* A launch that passes one of these is planned every time. */
#define ASH_MEMO_KEY_WORDS 384
#define ASH_MEMO_ARGS 64
#define ASH_MEMO_ARG_BYTES 1024

#define ASH_MEMOS 4 /* enough for arrays that take turns */

struct ash_call;

typedef struct ash_memo_key {
    size_t count; /* 0 if the call is not one to remember */
    int64_t words[ASH_MEMO_KEY_WORDS];
} ash_memo_key;

typedef struct ash_memo_arg {
    ash_block_use use; /* if its block is set; else bytes of the memo's data */
    uint16_t bytes;    /* with neither, it is one of the call's values */
} ash_memo_arg;

typedef struct ash_memo {
    ash_memo_key key;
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

/* These are for a job's `run`. */
void ash_memo_key_of(const struct ash_call *call, ash_memo_key *key);

/* Launches as a memo with the key says, if there is one. */
ashlar_status ash_memo_launch(ash_run *run, const struct ash_call *call, const ash_memo_key *key,
                              bool *found);

/* Remembers a launch that is all that the call needs. `values` has a bit for each argument that is
 * one of the call's values. */
void ash_memo_write(const struct ash_call *call, const ash_memo_key *key, ash_kernel *kernel,
                    const ash_args *args, uint64_t values, const ash_range *range);

#endif
