/** @file
 * Command lists: commands recorded through ashlar_async::list, to be run any number of times.
 * A step keeps its arrays, its queue and a copy of its scalars; it reads host memory at each run.
 */
#ifndef ASHLAR_LIST_H
#define ASHLAR_LIST_H

#include <ashlar/queue.h>

/** Makes an empty list. */
ASHLAR_API ashlar_status ashlar_list_create(ashlar_context *context, ashlar_list **list);

/** Releases a list. Runs that have begun go on. */
ASHLAR_API void ashlar_list_release(ashlar_list *list);

/**
 * Runs every step, those with no queue on that of @p async. The run begins after the fences that
 * @p async names and ends with its steps.
 */
ASHLAR_API ashlar_status ashlar_list_run(ashlar_list *list, const ashlar_async *async);

/** Gives the fence of a named step in the latest run. */
ASHLAR_API ashlar_status ashlar_list_get_fence(ashlar_list *list, const char *name,
                                               ashlar_fence **fence);

/** Gives a new handle to the array that a named step writes; for a launch, the first one. */
ASHLAR_API ashlar_status ashlar_list_get_result(ashlar_list *list, const char *name,
                                                ashlar_array **array);

#endif
