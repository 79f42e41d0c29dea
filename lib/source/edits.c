/* Words to insert into a source. */
#include "lib/source/edits.h"

void ash_edits_insert(ash_edits *edits, const char *place, const char *words)
{
    size_t offset = (uintptr_t)place - (uintptr_t)edits->text;
    if (offset >= edits->length || edits->count == ASH_MAX_EDITS)
        return;
    ash_edit *at = edits->items + edits->count++;
    for (; at > edits->items && at[-1].offset > offset; at--)
        *at = at[-1];
    *at = (ash_edit){offset, words};
}

void ash_edits_apply(const ash_edits *edits, ashlar_text *edited)
{
    size_t done = 0;
    for (const ash_edit *at = edits->items; at < edits->items + edits->count; at++) {
        ashlar_text_add(edited, "%.*s%s", (int)(at->offset - done), edits->text + done, at->words);
        done = at->offset;
    }
    ashlar_text_add(edited, "%s", edits->text + done);
}
