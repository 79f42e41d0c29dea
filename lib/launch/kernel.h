/* Users' kernels, from the inside. */
#ifndef ASH_LAUNCH_KERNEL_H
#define ASH_LAUNCH_KERNEL_H

#include "lib/base/text.h"
#include "lib/device/context.h"
#include "lib/launch/memo.h"
#include "lib/source/source.h"

/* The most for any one number of an ashlar_traversal. */
#define ASH_MAX_TRAVERSAL_EDGE 65536

/* Only its memos change. */
struct ashlar_kernel {
    ash_owned owned;
    atomic_int references;
    ashlar_context *context;
    ash_source source;
    char *path;           /* what messages call the source */
    uint64_t code_digest; /* of the source, the kernel's name and the options */
    uint64_t digest;      /* of that, the path and, if it includes files, the time of its making */
    ash_memos memos;
};

ashlar_kernel *ash_user_kernel_retain(ashlar_kernel *kernel);
void ash_user_kernel_drop(ashlar_kernel *kernel);

/* Appends the options' macros and the source, numbered from its own first line. */
void ash_user_kernel_emit(ashlar_text *text, const ashlar_kernel *kernel);

/* Gives the traversal that a launch with a_FOREACH would take, or zeros if it has no cells. On a
 * device that loops, `group` is the tile. It runs no kernel, but WRITE bindings lose their cells.
 */
ashlar_status ash_launch_traversal(ashlar_kernel *kernel, const ashlar_launch_params *params,
                                   ashlar_traversal *traversal);

#endif
