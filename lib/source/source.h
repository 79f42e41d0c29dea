/* Reading a user's source: finding its kernel, and gathering hints. */
#ifndef ASH_SOURCE_SOURCE_H
#define ASH_SOURCE_SOURCE_H

#include "lib/source/summary.h"

/* Takes over `text`, also on failure. `name` and `options` may be NULL. */
ashlar_status ash_source_read(char *text, const char *name, const char *options,
                              ash_source *source);

/* Reads a source again, for some of its parameters' values. Free it also after a failure. */
ashlar_status ash_source_specialise(const ash_source *general, const ash_constants *constants,
                                    ash_source *source);

void ash_source_free(ash_source *source);

#endif
