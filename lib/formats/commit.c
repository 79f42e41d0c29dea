/* Putting drafts in place: all are finished, then pipes are written, then names change. */
#include "lib/formats/output.h"
#include "lib/formats/plain.h"
#include "lib/io/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define POURED_BYTES ((size_t)1 << 16)

/* The drafts of one call, of which those before `at` have been through the present stage. */
typedef struct commit {
    ashlar_dataset *const *datasets;
    size_t at;
} commit;

typedef ashlar_status stage(const commit *all, ashlar_dataset *self, ashf_drafts *drafts);

static bool is_stream(const ashf_drafts *drafts)
{
    return drafts->stream.descriptor >= 0;
}

/* Several arrays for one file are each saved into the draft of the one before. */
static ashf_drafts *find_former(const commit *all, const ashf_drafts *drafts)
{
    for (size_t i = all->at; i-- > 0 && !is_stream(drafts);) {
        ashf_drafts *other = all->datasets[i]->output;
        if (!is_stream(other) && strcmp(other->saved.target, drafts->file.target) == 0)
            return other;
    }
    return NULL;
}

static ashlar_status save(const commit *all, ashlar_dataset *self, ashf_drafts *drafts)
{
    const char *target = drafts->file.target;
    ashf_drafts *former = find_former(all, drafts);
    ASHF_TRY(ash_draft_open(&drafts->saved, target, true));
    ashf_output output = drafts->output;
    output.draft = drafts->saved.name;
    output.former = former ? former->saved.name : access(target, F_OK) == 0 ? target : NULL;
    ASHF_TRY(self->where.format->save(&output, self->cells));
    if (former)
        ashf_drop_draft(&former->saved);
    return is_stream(drafts) ? ASHLAR_OK : ash_draft_finish(&drafts->saved);
}

static ashlar_status write_header(const ashlar_dataset *self, ashf_drafts *drafts)
{
    ASHF_TRY(ash_draft_open(&drafts->saved, self->where.file, true));
    FILE *text = fopen(drafts->saved.name, "we");
    if (!text)
        return ashf_fail_system(errno, "write it");
    ashlar_status status = self->where.format->print_header(&drafts->output, text);
    bool failed = ferror(text);
    if ((fclose(text) != 0 || failed) && status == ASHLAR_OK)
        status = ashf_fail_system(errno, "write it");
    return status == ASHLAR_OK ? ash_draft_finish(&drafts->saved) : status;
}

static ashlar_status finish(const commit *all, ashlar_dataset *self, ashf_drafts *drafts)
{
    const ashf_format *format = self->where.format;
    if (format->save)
        return save(all, self, drafts);
    if (format->is_folder) {
        /* What lies at the target may have changed during a long run. */
        ashf_output quiet = drafts->output;
        quiet.log = NULL;
        ASHF_TRY(format->check ? format->check(&quiet) : ASHLAR_OK);
        return ashf_folder_finish(&drafts->folder);
    }
    if (format->print_header)
        ASHF_TRY(write_header(self, drafts));
    return is_stream(drafts) ? ASHLAR_OK : ash_draft_finish(&drafts->file);
}

static ashlar_status pour(const commit *all, ashlar_dataset *self, ashf_drafts *drafts)
{
    (void)all;
    if (!is_stream(drafts))
        return ASHLAR_OK;
    int from = (self->where.format->save ? &drafts->saved : &drafts->file)->descriptor;
    char buffer[POURED_BYTES];
    for (off_t at = 0;;) {
        ssize_t got = pread(from, buffer, sizeof buffer, at);
        if (got <= 0)
            return got == 0 ? ASHLAR_OK : ashf_fail_system(errno, "read its draft");
        ASHF_TRY(ash_write_all(drafts->stream.descriptor, buffer, (size_t)got));
        at += got;
    }
}

static ashlar_status place(const commit *all, ashlar_dataset *self, ashf_drafts *drafts)
{
    (void)all;
    const ashf_format *format = self->where.format;
    if (format->make_parents)
        ASHF_TRY(format->make_parents(&drafts->output));
    self->committed = true;
    if (format->is_folder)
        return ashf_folder_commit(&drafts->folder);
    if (!format->save && !is_stream(drafts))
        ASHF_TRY(ash_draft_commit(&drafts->file));
    if (drafts->saved.descriptor >= 0 && !(format->save && is_stream(drafts)))
        ASHF_TRY(ash_draft_commit(&drafts->saved));
    ashf_drop_draft(&drafts->stream);
    return ASHLAR_OK;
}

static ashlar_status run_stages(ashlar_dataset *const *datasets, size_t count)
{
    static stage *const stages[] = {finish, pour, place};
    for (size_t i = 0; i < count; i++) {
        ASHF_TRY(ashlar_store_flush(datasets[i]->store));
        ASHF_TRY(ashlar_store_flush(datasets[i]->cells));
    }
    for (size_t i = 0; i < ASHF_COUNT(stages); i++) {
        for (commit all = {datasets}; all.at < count; all.at++) {
            ashlar_dataset *one = datasets[all.at];
            ASHF_TRY(ashf_name_failure(stages[i](&all, one, one->output), one->path));
        }
    }
    return ASHLAR_OK;
}

static ashlar_status check_drafts(ashlar_dataset *const *datasets, size_t count)
{
    if (count && !datasets)
        return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "there are no %zu datasets to commit", count);
    for (size_t i = 0; i < count; i++) {
        if (!datasets[i])
            return ASHF_FAIL(ASHLAR_ERROR_ARGUMENT, "dataset %zu of %zu is NULL", i, count);
        bool repeated = false;
        for (size_t before = 0; before < i; before++)
            repeated |= datasets[before] == datasets[i];
        if (!datasets[i]->output || datasets[i]->committed || repeated)
            return ASHF_FAIL(ASHLAR_ERROR_STATE, "%s: it is no draft, or is committed twice",
                             datasets[i]->path);
    }
    return ASHLAR_OK;
}

ashlar_status ashlar_dataset_commit(ashlar_dataset *const *datasets, size_t count)
{
    locale_t former = (locale_t)0;
    ASHF_TRY(check_drafts(datasets, count));
    ASHF_TRY(ashf_enter_c_locale(&former));
    ashlar_status status = run_stages(datasets, count);
    ashf_leave_c_locale(former);
    for (size_t i = 0; i < count; i++)
        ashf_drop_draft(&((ashf_drafts *)datasets[i]->output)->saved);
    return status;
}
