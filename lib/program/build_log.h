/* Compilers' logs, with the user's own file names and line numbers. */
#ifndef ASH_PROGRAM_BUILD_LOG_H
#define ASH_PROGRAM_BUILD_LOG_H

#include "lib/base/text.h"

/* Appends a log. NVIDIA's compiler names "<kernel>" and counts lines from the source's start,
 * whatever `#line` says, so each such position is replaced by the one that `#line` gives it. */
void ash_build_log_renumber(ashlar_text *text, const char *log, const char *source);

#endif
