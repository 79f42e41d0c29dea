/* A user's build options. Those that define macros become directives before the user's source,
 * since the compiler would apply them to the generated code too. */
#ifndef ASH_SOURCE_OPTIONS_H
#define ASH_SOURCE_OPTIONS_H

#include "lib/base/text.h"

/* Once it has been read, neither text is NULL inside. */
typedef struct ash_build_options {
    ashlar_text defines;
    ashlar_text rest; /* for the compiler */
    bool includes;    /* whether those name a file to include */
} ash_build_options;

/* Fills in a zeroed struct. Free it also after a failure. `text` may be NULL. */
ashlar_status ash_build_options_read(const char *text, ash_build_options *options);
void ash_build_options_free(ash_build_options *options);

#define ASH_OPTION_BLANKS " \t\r\n"

/* The end of the option at `at`. Its blanks may be in quotes. */
const char *ash_end_of_option(const char *at);

#endif
