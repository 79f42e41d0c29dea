/* The thread's last error. */
#include "lib/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of fixed size, so that running out of memory can be reported. */
static _Thread_local struct {
    int opencl_code;
    char message[ASH_MESSAGE_BYTES];
} last;

const char *ashlar_error_message(void)
{
    return last.message;
}

int ashlar_error_opencl_code(void)
{
    return last.opencl_code;
}

ashlar_status ashlar_fail(ashlar_status status, const char *format, ...)
{
    char message[ASH_MESSAGE_BYTES]; /* the arguments may point into the last message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last.message, message, strlen(message) + 1);
    last.opencl_code = 0;
    return status;
}

void ash_error_set_opencl_code(int code)
{
    last.opencl_code = code;
}

void ash_error_prefix(const char *format, ...)
{
    char prefix[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    int code = last.opencl_code;
    ashlar_fail(ASHLAR_OK, "%s: %s", prefix, last.message);
    last.opencl_code = code;
}

void ash_error_keep(ash_error *error, ashlar_status status)
{
    if (status != ASHLAR_OK && error->status == ASHLAR_OK)
        *error = (ash_error){status, last.opencl_code, strdup(last.message)};
}

ashlar_status ash_error_raise(const ash_error *error)
{
    if (error->status != ASHLAR_OK) {
        ashlar_fail(error->status, "%s",
                    error->message ? error->message : "out of host memory for a failure's message");
        last.opencl_code = error->opencl_code;
    }
    return error->status;
}

ashlar_status ash_error_take(ash_error *error)
{
    ashlar_status status = ash_error_raise(error);
    ash_error_clear(error);
    return status;
}

void ash_error_clear(ash_error *error)
{
    free(error->message);
    *error = (ash_error){0};
}
