/* Users' kernels: their handles, and their source from a string or a file. */
#include "lib/launch/kernel.h"

#include "lib/base/number.h"
#include "lib/base/params.h"
#include "lib/launch/statements.h"
#include "lib/program/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_SOURCE_BYTES ((size_t)4 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static ashlar_status read_stream(FILE *file, const char *path, char *text)
{
    size_t bytes = fread(text, 1, MAX_SOURCE_BYTES + 1, file);
    if (ferror(file))
        return ASH_FAIL(ASHLAR_ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
    if (strlen(text) < bytes)
        return ASH_FAIL(ASHLAR_ERROR_FILE,
                        "%s has zero bytes, so it is UTF-16 or no text at all; a kernel is UTF-8",
                        path);
    return ASHLAR_OK;
}

static ashlar_status read_text(const ashlar_kernel_params *params, char **text)
{
    *text = params->source ? strndup(params->source, MAX_SOURCE_BYTES + 1)
                           : calloc(MAX_SOURCE_BYTES + 2, 1);
    if (!*text)
        return ASH_FAIL_MEMORY();
    if (params->source)
        return ASHLAR_OK;
    FILE *file = fopen(params->path, "rb");
    if (!file)
        return ASH_FAIL(ASHLAR_ERROR_FILE, "cannot open %s: %s", params->path, strerror(errno));
    ashlar_status status = read_stream(file, params->path, *text);
    fclose(file);
    return status;
}

/* Drops a byte-order mark, and ends every line with a line feed alone. */
static void normalise(char *text)
{
    const char *from = text;
    if (strncmp(from, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        from += strlen(BYTE_ORDER_MARK);
    for (; *from; from++)
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n')
            *text++ = '\n';
    *text = '\0';
}

static uint64_t digest_text(uint64_t digest, const char *text)
{
    return ash_digest(digest, text, strlen(text) + 1);
}

/* By its full name, as the working folder may change before the first launch. A path that only
 * labels a source may have no folder. */
static ashlar_status add_own_folder(ashlar_text *options, const char *path)
{
    const char *slash = strrchr(path, '/');
    char named[PATH_MAX];
    char folder[PATH_MAX];
    snprintf(named, sizeof named, "%.*s.", slash ? (int)(slash - path) + 1 : 0, path);
    if (!realpath(named, folder))
        return errno == ENOMEM ? ASH_FAIL_MEMORY() : ASHLAR_OK;
    ashlar_text_add(options, " -I \"");
    for (const char *at = folder; *at; at++)
        ashlar_text_add(options, "%s%c", *at == '"' ? "\\" : "", *at);
    ashlar_text_add(options, "/\"");
    return ASHLAR_OK;
}

static ashlar_status load(ashlar_kernel *kernel, const ashlar_kernel_params *params)
{
    ash_source *source = &kernel->source;
    kernel->path = strdup(params->path ? params->path : "<source>");
    if (!kernel->path)
        return ASH_FAIL_MEMORY();
    ASH_TRY(read_text(params, &source->text));
    if (strlen(source->text) > MAX_SOURCE_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "%s is longer than a kernel's limit of %zu bytes",
                        kernel->path, MAX_SOURCE_BYTES);
    normalise(source->text);
    ashlar_status status = ash_source_read(source->text, params->name, params->options, source);
    if (status != ASHLAR_OK) {
        ash_error_prefix("%s", kernel->path);
        return status;
    }
    ashlar_text *options = &source->options.rest;
    if (source->has_includes && params->path)
        ASH_TRY(add_own_folder(options, params->path));
    ASH_TRY(ash_text_status(options));
    kernel->code_digest = digest_text(digest_text(ASH_DIGEST_START, source->text), source->name);
    kernel->code_digest = digest_text(kernel->code_digest, params->options ? params->options : "");
    kernel->digest = digest_text(kernel->code_digest, kernel->path);
    /* An included file may have changed since a kernel was last made from this text. */
    struct timespec now = {0};
    if (source->has_includes)
        clock_gettime(CLOCK_MONOTONIC, &now);
    kernel->digest += (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    return ash_statements_read(source, params, &kernel->statements);
}

void ash_user_kernel_emit(ashlar_text *text, const ashlar_kernel *kernel, bool hinted)
{
    if (kernel->source.has_includes)
        ashlar_text_add(text, "\n" ASH_STAMP "%" PRIx64 "\n", kernel->digest);
    ashlar_text_add(text, "#line 1 \"<options>\"%s#line 1 \"", kernel->source.options.defines.data);
    for (const char *at = kernel->path; *at; at++)
        ashlar_text_add(text, "%c", (unsigned char)*at < ' ' || strchr("\"\\?", *at) ? '_' : *at);
    const ash_source *source = &kernel->source;
    ashlar_text_add(text, "\"\n%s\n",
                    hinted && source->hinted.length ? source->hinted.data : source->text);
}

ashlar_kernel *ash_user_kernel_new(ashlar_context *context)
{
    ashlar_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    atomic_init(&made->references, 1);
    made->context = context;
    pthread_mutex_init(&made->lock, NULL);
    ash_records_init(&made->records);
    return made;
}

ashlar_kernel *ash_user_kernel_retain(ashlar_kernel *kernel)
{
    atomic_fetch_add(&kernel->references, 1);
    return kernel;
}

void ash_user_kernel_drop(ashlar_kernel *kernel)
{
    if (atomic_fetch_sub(&kernel->references, 1) > 1)
        return;
    for (ashlar_kernel *special = NULL; (special = kernel->specials);) {
        kernel->specials = special->specials;
        special->specials = NULL;
        ash_user_kernel_drop(special);
    }
    pthread_mutex_destroy(&kernel->lock);
    ash_records_destroy(&kernel->records);
    ash_memos_free(&kernel->memos);
    for (int i = 0; i < ASH_PREPARED_CALLS; i++)
        free(kernel->prepared[i].call);
    ash_statements_free(&kernel->source, kernel->statements);
    ash_source_free(&kernel->source);
    free(kernel->path);
    free(kernel);
}

static void destroy(ash_owned *owned)
{
    ash_user_kernel_drop((ashlar_kernel *)owned);
}

ashlar_status ashlar_kernel_create(ashlar_context *context, const ashlar_kernel_params *params,
                                   ashlar_kernel **kernel)
{
    ASH_NEED(kernel);
    *kernel = NULL;
    ASH_NEED(context);
    ashlar_kernel_params ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, params));
    if (!ours.source && !ours.path)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a kernel needs a source or a path");
    ashlar_kernel *made = ash_user_kernel_new(context);
    if (!made)
        return ASH_FAIL_MEMORY();
    ashlar_status status = load(made, &ours);
    if (status != ASHLAR_OK) {
        ash_user_kernel_drop(made);
        return status;
    }
    ash_own(context, &made->owned, destroy);
    *kernel = made;
    return ASHLAR_OK;
}

void ashlar_kernel_release(ashlar_kernel *kernel)
{
    if (!kernel)
        return;
    ash_disown(kernel->context, &kernel->owned);
    ash_user_kernel_drop(kernel);
}

ashlar_status ashlar_kernel_describe(ashlar_kernel *kernel, ashlar_kernel_info *info)
{
    ASH_NEED(kernel);
    const ash_source *source = &kernel->source;
    ashlar_kernel_info ours = {.name = source->name, .parameter_count = source->parameter_count};
    if (source->driver >= 0)
        ours.driving_array = source->arrays[source->driver].name;
    return ASH_WRITE_INFO(info, &ours);
}
