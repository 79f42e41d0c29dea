/* Users' kernels, from the inside. */
#ifndef ASH_LAUNCH_KERNEL_H
#define ASH_LAUNCH_KERNEL_H

#include "lib/base/text.h"
#include "lib/device/context.h"
#include "lib/launch/memo.h"
#include "lib/launch/records.h"
#include "lib/launch/verdict.h"
#include "lib/source/source.h"

#define ASH_PREPARED_CALLS ASH_MEMOS
#define ASH_SIGNATURE_WORDS 192

/* A call that prepared.c keeps. While it is not lent, it holds nothing but its own memory. */
typedef struct ash_prepared {
    atomic_bool busy;     /* it is lent, or being looked at */
    _Atomic uint64_t tag; /* of its arrays, so that a search claims few */
    struct ash_call *call;
    size_t count; /* of the words of its signature; 0 if there is no call */
    uint64_t words[ASH_SIGNATURE_WORDS];
} ash_prepared;

/* Only what follows `digest` changes. */
struct ashlar_kernel {
    ash_owned owned;
    atomic_int references;
    ashlar_context *context;
    ash_source source;
    struct ash_statement *statements; /* NULL, or one for each of the source's arrays */
    char *path;                       /* what messages call the source */
    uint64_t code_digest;             /* of the source, the kernel's name and the options */
    uint64_t digest; /* of that, the path and, if it includes files, the time of its making */
    atomic_bool hints_fail;  /* the source compiles only without them */
    atomic_bool levels_fail; /* a pass of several steps has not worked */
    ash_memos memos;
    atomic_uint prepared_count;
    ash_prepared prepared[ASH_PREPARED_CALLS];
    ash_records records;
    pthread_mutex_t lock;    /* for the rest */
    ashlar_kernel *specials; /* the same with values compiled in, each of which has the next */
    uint64_t tuned_for;      /* the latest launch that asked what tuning had picked */
    ashlar_traversal tuned;
    ash_verdict verdicts[7]; /* each at its key's remainder */
};

/* One with a reference and no source yet; NULL if memory ran out. */
ashlar_kernel *ash_user_kernel_new(ashlar_context *context);

ashlar_kernel *ash_user_kernel_retain(ashlar_kernel *kernel);
void ash_user_kernel_drop(ashlar_kernel *kernel);

/* Appends the options' macros and the source, numbered from its own first line. */
void ash_user_kernel_emit(ashlar_text *text, const ashlar_kernel *kernel, bool hinted);

/* Gives the traversal that a launch with a_FOREACH would take, or zeros if it has no cells. On a
 * device that loops, the tile is `group`, or `cells` if it is staged. It runs no kernel, but WRITE
 * bindings lose their cells. */
ashlar_status ash_launch_traversal(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                   ashlar_traversal *traversal);

#endif
