/* Reading a user's source: finding its kernel, and gathering hints. */
#include "lib/source/source.h"

#include "lib/base/error.h"
#include "lib/source/find_hints.h"
#include "lib/source/jumps.h"
#include "lib/source/parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    ash_source *source;
    ash_expansion expansion;
    ash_definitions definitions;
    const ash_definition *kernel;
    const ash_token *walk; /* the latest a_FOREACH */
} reader;

static bool is_definition(const ash_definition *definition)
{
    return definition->is_kernel && definition->body;
}

/* Definitions of one name, as under #if and #else, count as one kernel. */
static ashlar_status choose_kernel(reader *r, const char *name)
{
    char names[512] = "";
    int count = 0;
    const ash_token *last = &(ash_token){0};
    for (const ash_definition *definition = r->definitions.items;
         definition < r->definitions.items + r->definitions.count; definition++) {
        if (!is_definition(definition) || ash_token_equal(definition->name, last))
            continue;
        last = definition->name;
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%.*s", count++ ? ", " : "",
                 (int)last->length, last->text);
        if (!name || ash_token_equal(last, &(ash_token){name, strlen(name)}))
            r->kernel = definition;
    }
    if (count == 0)
        return ASH_FAIL(ASHLAR_ERROR_BUILD, "the source defines no kernel function%s",
                        r->source->has_includes ? ", and one from an included file does not count"
                                                : "");
    if (!r->kernel)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the source has no kernel '%s', only: %s", name,
                        names);
    if (!name && count > 1)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the source has %d kernels, so name one: %s", count,
                        names);
    r->source->name = strndup(r->kernel->name->text, r->kernel->name->length);
    return r->source->name ? ASHLAR_OK : ASH_FAIL_MEMORY();
}

static void read_opening(ash_source *source, const ash_definition *kernel, const ash_token *walk)
{
    int blocks = 0;
    for (const ash_token *at = kernel->body; at < walk; at++) {
        blocks += ash_token_is(at, "{") - ash_token_is(at, "}");
        source->body.may_skip_walk |= ash_token_is(at, "return goto");
        if (at->is_word)
            ashlar_text_add(&source->opening, " %.*s ", (int)at->length, at->text);
    }
    source->body.may_skip_walk |= blocks != 1 || !ash_token_is(walk - 1, "; { }");
}

static ashlar_status read_foreach(reader *r, const ash_definition *definition, const ash_token *at)
{
    ash_source *source = r->source;
    int driver = ash_array_of(source, at, "FOREACH");
    /* An included file may have such a macro of its own. */
    if (driver < 0 && source->has_includes)
        return ASHLAR_OK;
    if (driver < 0)
        return ASH_FAIL(ASHLAR_ERROR_BUILD, "kernel '%s' uses %.*s, but has no %.*s_PARAM",
                        source->name, (int)at->length, at->text,
                        (int)ash_token_array(at, "FOREACH"), at->text);
    if (!ash_token_equal(definition->name, r->kernel->name))
        return ASH_FAIL(ASHLAR_ERROR_BUILD, "%.*s must be in the kernel function, not in '%.*s'",
                        (int)at->length, at->text, (int)definition->name->length,
                        definition->name->text);
    for (const ash_token *word = definition->begin; word < definition->body; word++)
        if (ash_token_is(word, "reqd_work_group_size"))
            return ASH_FAIL(ASHLAR_ERROR_BUILD,
                            "%.*s chooses the work-groups, so kernel '%s' cannot have a "
                            "reqd_work_group_size",
                            (int)at->length, at->text, source->name);
    bool alternative = !r->walk || r->walk < definition->begin || r->walk > at;
    for (const ash_token *between = r->walk; !alternative && between < at; between++)
        alternative = between->directive != 0;
    if (!alternative || (source->driver >= 0 && source->driver != driver))
        return ASH_FAIL(ASHLAR_ERROR_BUILD, "kernel '%s' has more than one _FOREACH", source->name);
    source->driver = driver;
    r->walk = at;
    read_opening(source, definition, at);
    ASH_TRY(ash_text_status(&source->opening));
    return ash_mend_jumps(definition, at, source->text);
}

static ashlar_status find_walk(reader *r)
{
    for (const ash_definition *definition = r->definitions.items;
         definition < r->definitions.items + r->definitions.count; definition++)
        for (const ash_token *at = definition->body;
             definition->reached && at && at < definition->end; at++)
            if (ash_token_array(at, "FOREACH") && ash_token_is(at + 1, "(") &&
                !ash_definitions_find(&r->definitions, at, NULL))
                ASH_TRY(read_foreach(r, definition, at));
    return ASHLAR_OK;
}

static ashlar_status analyse(reader *r, const char *name, const ash_constants *constants)
{
    ash_source *source = r->source;
    ASH_TRY(ash_expand(source->text, &source->options, &r->expansion));
    source->has_includes = r->expansion.has_includes;
    ASH_TRY(ash_definitions_read(&r->expansion.tokens, &r->definitions));
    ASH_TRY(choose_kernel(r, name));
    for (const ash_definition *definition = NULL;
         (definition = ash_definitions_find(&r->definitions, r->kernel->name, definition));)
        if (definition->body)
            ASH_TRY(ash_parameters_add(source, definition));
    ASH_TRY(ash_definitions_reach(&r->definitions, r->kernel->name));
    ASH_TRY(find_walk(r));
    ash_edits edits = {source->text, strlen(source->text)};
    ASH_TRY(ash_find_hints(&r->expansion, &r->definitions, constants, source, &edits));
    ASH_TRY(ash_definitions_blank(&r->definitions, &r->expansion, source));
    if (edits.count)
        ash_edits_apply(&edits, &source->hinted);
    return ash_text_status(&source->hinted);
}

static ashlar_status read_text(const char *name, const ash_constants *constants, ash_source *source)
{
    reader r = {source};
    ashlar_status status = analyse(&r, name, constants);
    ash_expansion_free(&r.expansion);
    free(r.definitions.items);
    return status;
}

ashlar_status ash_source_read(char *text, const char *name, const char *options, ash_source *source)
{
    *source = (ash_source){.text = text, .driver = -1};
    ASH_TRY(ash_build_options_read(options, &source->options));
    return read_text(name, &(ash_constants){0}, source);
}

ashlar_status ash_source_specialise(const ash_source *general, const ash_constants *constants,
                                    ash_source *source)
{
    *source = (ash_source){.text = strdup(general->text), .driver = -1};
    source->options.includes = general->options.includes;
    ashlar_text_add(&source->options.defines, "%s", general->options.defines.data);
    ashlar_text_add(&source->options.rest, "%s", general->options.rest.data);
    if (!source->text || source->options.defines.failed || source->options.rest.failed)
        return ASH_FAIL_MEMORY();
    return read_text(general->name, constants, source);
}

void ash_source_free(ash_source *source)
{
    free(source->text);
    free(source->hinted.data);
    free(source->opening.data);
    free(source->name);
    free(source->parameters);
    ash_build_options_free(&source->options);
}
