/* Failing: the thread's last error, and the one way to unwind.
 *
 * A function that holds nothing returns early through ASH_TRY. One that holds something acquires
 * it, calls a function of the first kind, and lets go of it once, at its end.
 */
#ifndef ASH_BASE_ERROR_H
#define ASH_BASE_ERROR_H

#include <ashlar/base.h>

#define ASH_MESSAGE_BYTES 16384

/* ashlar_fail() for a constant status, in a form whose value the static analyser can see. */
#define ASH_FAIL(status, ...) (ashlar_fail(status, __VA_ARGS__), status)

#define ASH_TRY(call) \
    do { \
        ashlar_status tried_ = (call); \
        if (tried_ != ASHLAR_OK) \
            return tried_; \
    } while (0)

/* Refuses a NULL argument of a public function. */
#define ASH_NEED(pointer) \
    do { \
        if (!(pointer)) \
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer); \
    } while (0)

#define ASH_FAIL_MEMORY() ASH_FAIL(ASHLAR_ERROR_MEMORY, "out of host memory in %s", __func__)

/* Records the OpenCL code behind the message that was just set. */
void ash_error_set_opencl_code(int code);

/* Puts "PREFIX: " before the thread's message. */
void ash_error_prefix(const char *format, ...) ASHLAR_PRINTF(1, 2);

/* A failure on its way to another thread. All zeros is success. */
typedef struct ash_error {
    ashlar_status status;
    int opencl_code;
    char *message; /* NULL if there was no memory for it */
} ash_error;

/* Keeps `status` and the thread's message, unless it is a success or `error` has a failure. */
void ash_error_keep(ash_error *error, ashlar_status status);

/* Makes a kept failure the thread's own, and returns its status. */
ashlar_status ash_error_raise(const ash_error *error);

/* Raises a failure and clears it. */
ashlar_status ash_error_take(ash_error *error);

void ash_error_clear(ash_error *error);

#endif
