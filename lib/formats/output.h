/* What a dataset has while it is a draft. */
#ifndef ASH_FORMATS_OUTPUT_H
#define ASH_FORMATS_OUTPUT_H

#include "lib/formats/dataset.h"
#include "lib/formats/folder.h"
#include "lib/io/draft.h"

/* A draft that is not in use has no descriptor. */
typedef struct ashf_drafts {
    ashf_output output;
    ashf_folder folder;
    ash_draft file;      /* what `create` fills; or for `save`, the cells until then */
    ash_draft saved;     /* what `save` or `print_header` writes, while it is committed */
    ash_draft stream;    /* a pipe or a device, which gets a copy of one of those */
    char path[PATH_MAX]; /* of `file` or `folder` */
} ashf_drafts;

/* Closes a draft, and leaves it fit to close again. */
void ashf_drop_draft(ash_draft *draft);

#endif
