/* Words to insert into a source, none of which begins a line. */
#ifndef ASH_SOURCE_EDITS_H
#define ASH_SOURCE_EDITS_H

#include "lib/base/text.h"

#define ASH_MAX_EDITS 1024

typedef struct ash_edit {
    size_t offset;
    const char *words;
} ash_edit;

typedef struct ash_edits {
    const char *text;
    size_t length;
    size_t count;
    ash_edit items[ASH_MAX_EDITS]; /* by offset, and then in the order of their coming */
} ash_edits;

/* It keeps `words`, and does nothing for a place outside the text, or past the limit. */
void ash_edits_insert(ash_edits *edits, const char *place, const char *words);

/* Appends the text as it now is, with the words. */
void ash_edits_apply(const ash_edits *edits, ashlar_text *edited);

#endif
