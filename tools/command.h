/* What the subcommands of `ashlar` share. */
#ifndef ASHLAR_TOOLS_COMMAND_H
#define ASHLAR_TOOLS_COMMAND_H

#include <ashlar.h>

#include <stdio.h>

#define COMMAND_TRY(call) \
    do { \
        ashlar_status tried_ = (call); \
        if (tried_ != ASHLAR_OK) \
            return tried_; \
    } while (0)

/* ashlar_fail() for a constant status, in a form whose value the static analyser can see. */
#define COMMAND_FAIL(status, ...) (ashlar_fail(status, __VA_ARGS__), (ashlar_status)(status))
#define COMMAND_WRONG(...) COMMAND_FAIL(ASHLAR_ERROR_ARGUMENT, __VA_ARGS__)
#define COMMAND_NO_MEMORY() COMMAND_FAIL(ASHLAR_ERROR_MEMORY, "out of host memory")

#define COMMAND_COUNT(array) (sizeof(array) / sizeof *(array))

/* Each gets its own name as argv[0], and returns the exit status. */
int command_bench(int argc, char **argv);
int command_convert(int argc, char **argv);
int command_devices(int argc, char **argv);
int command_info(int argc, char **argv);
int command_macros(int argc, char **argv);
int command_query(int argc, char **argv);
int command_run(int argc, char **argv);
int command_show(int argc, char **argv);
int command_tune(int argc, char **argv);

/* Prints a failure's message and gives the exit status: 2 for ASHLAR_ERROR_ARGUMENT, else 1.
 * Call it before releasing anything, since the next call may replace the message. */
int command_report(ashlar_status status);

/* A context's `log`, which prints warnings. */
void command_log(void *user, const char *message);

/* Prints the tiles that a context's devices have run and the bytes that they have moved. */
ashlar_status command_report_traffic(ashlar_context *context);

/* The bytes of the character at `text`, or 0 if it is a control character or not UTF-8. */
size_t command_character_bytes(const char *text);

/* Prints a string in quotes, escaped for JSON. */
void command_print_json(FILE *stream, const char *text);

/* Text by value, so that `command_size(bytes).text` can be an argument of printf(). */
typedef struct command_text {
    char text[ASHLAR_MAX_RANK * 21];
} command_text;

command_text command_size(uint64_t bytes);             /* "1.5 GiB" */
command_text command_shape(const ashlar_shape *shape); /* "256x128x128" */

/* The spec itself, or NULL for "auto", which is linear wherever tuning has not replaced it. */
const char *command_untuned(const char *spec);

/* The bytes that an unsplit array of this type, shape and layout takes; `registry` may be NULL. */
ashlar_status command_storage(ashlar_registry *registry, const ashlar_array_params *array,
                              uint64_t *bytes);

/* Seconds on a clock that never steps. */
double command_now_s(void);

#endif
