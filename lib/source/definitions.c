/* An expanded source's top-level definitions, and which of them a kernel needs. */
#include "lib/source/definitions.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/type.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Reads up to a semicolon or the end of a function's body. */
static ash_definition read_declaration(const ash_token *begin)
{
    ash_definition definition = {.begin = begin};
    const ash_token *at = begin;
    const ash_token *last = begin;
    bool has_value = false;
    for (; at->length && !definition.body; at += at->length > 0) {
        if (at->directive)
            continue;
        if (ash_token_is(at, ";"))
            break;
        definition.is_kernel |= ash_token_is(at, "kernel __kernel");
        definition.is_typedef |= ash_token_is(at, "typedef");
        has_value |= ash_token_is(at, "=");
        if (ash_token_is(at, "(") && last->is_word && !has_value && !definition.is_typedef &&
            !ash_token_is(last, "__attribute__ __attribute _Pragma"))
            definition.name = last;
        if (ash_token_is(at, "{") && definition.name && ash_token_is(last, ")"))
            definition.body = at;
        if (ash_token_is(at, "( [ {"))
            at = ash_token_close(at);
        last = at;
    }
    if (definition.is_typedef && last->is_word)
        definition.name = last;
    definition.end = at + (!definition.body && at->length);
    return definition;
}

static int compare_names(const ash_token *a, const ash_token *b)
{
    if (!a || !b)
        return !!a - !!b;
    int order = memcmp(a->text, b->text, ASH_MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static int compare_definitions(const void *a, const void *b)
{
    return compare_names(((const ash_definition *)a)->name, ((const ash_definition *)b)->name);
}

/* Counts the definitions, and stores them unless `items` is NULL. */
static size_t scan(const ash_tokens *tokens, ash_definition *items)
{
    size_t count = 0;
    for (const ash_token *at = tokens->items; at->length;) {
        if (at->directive) {
            at++;
            continue;
        }
        ash_definition definition = read_declaration(at);
        at = definition.end;
        if (items)
            items[count] = definition;
        count++;
    }
    return count;
}

ashlar_status ash_definitions_read(const ash_tokens *tokens, ash_definitions *definitions)
{
    definitions->items = calloc(scan(tokens, NULL) + 1, sizeof *definitions->items);
    if (!definitions->items)
        return ASH_FAIL_MEMORY();
    definitions->count = scan(tokens, definitions->items);
    qsort(definitions->items, definitions->count, sizeof *definitions->items, compare_definitions);
    return ASHLAR_OK;
}

ash_definition *ash_definitions_find(const ash_definitions *definitions, const ash_token *name,
                                     const ash_definition *after)
{
    if (!name->is_word)
        return NULL;
    if (after) {
        ash_definition *definition = definitions->items + (after - definitions->items) + 1;
        return compare_names(definition->name, name) == 0 ? definition : NULL;
    }
    ash_definition *definition =
        bsearch(&(ash_definition){.name = name}, definitions->items, definitions->count,
                sizeof *definitions->items, compare_definitions);
    while (definition && definition > definitions->items &&
           compare_names(definition[-1].name, name) == 0)
        definition--;
    return definition;
}

/* A variable or a field may have the name of a function. */
static bool refers_to(const ash_token *token, const ash_definition *definition)
{
    return definition->is_typedef || ash_token_is(token + 1, "( #if #else #endif");
}

ashlar_status ash_definitions_reach(ash_definitions *definitions, const ash_token *name)
{
    ash_definition **pending = calloc(definitions->count + 1, sizeof(ash_definition *));
    if (!pending)
        return ASH_FAIL_MEMORY();
    const ash_token *begin = name;
    const ash_token *end = name + 1;
    for (size_t count = 0;; count--) {
        for (const ash_token *at = begin; at < end; at++)
            for (ash_definition *definition = NULL;
                 (definition = ash_definitions_find(definitions, at, definition));)
                if (!definition->reached && refers_to(at, definition)) {
                    definition->reached = true;
                    pending[count++] = definition;
                }
        if (count == 0)
            break;
        begin = pending[count - 1]->begin;
        end = pending[count - 1]->end;
    }
    free(pending);
    return ASHLAR_OK;
}

bool ash_is_array_parameter(const ash_token *token)
{
    return ash_token_array(token, "PARAM") && ash_token_is(token - 1, "( , #if #else #endif") &&
           ash_token_is(token + 1, ", ) #if #else #endif");
}

int ash_array_of(const ash_source *source, const ash_token *token, const char *macros)
{
    ash_token name = {token->text, ash_token_array(token, macros)};
    for (int i = 0; name.length && i < source->array_count; i++)
        if (ash_token_is(&name, source->arrays[i].name))
            return i;
    return -1;
}

/* The names, with spaces between, of the arrays that any function takes. */
static void list_arrays(const ash_definitions *definitions, ashlar_text *names)
{
    ashlar_text_add(names, "%s", "");
    for (const ash_definition *definition = definitions->items;
         definition < definitions->items + definitions->count; definition++)
        for (const ash_token *at = definition->name;
             at && at < (definition->body ? definition->body : definition->end); at++) {
            ash_token name = {at->text, ash_token_array(at, "PARAM")};
            if (!names->failed && ash_is_array_parameter(at) && !ash_token_is(&name, names->data))
                ashlar_text_add(names, "%.*s ", (int)name.length, name.text);
        }
}

/* Whether a token is used as a type that only a binding or a value can define. */
static bool is_bound_type(const ash_definitions *definitions, const ash_definition *definition,
                          const ash_token *at)
{
    char word[ASHLAR_MAX_NAME + 1];
    snprintf(word, sizeof word, "%.*s", (int)at->length, at->text);
    bool starts =
        ash_token_is(at - 1, "( , ; { } const global __global local __local static inline");
    bool declares = at[1].is_word ||
                    (ash_token_is(at + 1, "*") && (!definition->body || at < definition->body));
    return at->is_word && (starts || at == definition->begin) && declares &&
           !ash_is_reserved(word) && !ash_definitions_find(definitions, at, NULL);
}

/* A function may be for another kernel's struct, or for its array of the same name, but of another
 * rank or access. */
static bool must_go(const ash_definitions *definitions, const ash_definition *definition,
                    const ash_source *source, const char *arrays)
{
    bool is_function = definition->name && !definition->is_typedef;
    for (const ash_token *at = definition->begin; at < definition->end; at++) {
        const ash_definition *named = ash_definitions_find(definitions, at, NULL);
        ash_token array = {at->text, ash_token_array(at, ASH_ARRAY_MACROS)};
        if (is_function && !source->has_includes && is_bound_type(definitions, definition, at))
            return true;
        if (named ? named->goes && refers_to(at, named)
                  : array.length && ash_token_is(&array, arrays) &&
                        (is_function || ash_array_of(source, at, ASH_ARRAY_MACROS) < 0))
            return true;
    }
    return definition->is_kernel;
}

static void blank_token(const ash_token *token, char *text)
{
    for (size_t i = 0; i < token->length; i++)
        text[token->text + i - text] = token->text[i] == '\n' ? '\n' : ' ';
}

/* Other directives stay. A pragma for a loop or a block would be left outside any function. */
static void blank_pragmas(const ash_definition *definition, const ash_tokens *written, char *text)
{
    uint32_t pragma = 0;
    for (const ash_token *at = written->items; at->length; at++) {
        bool within = at->text > definition->body->origin && at->text < definition->end[-1].origin;
        if (within && at->directive != at[-1].directive && ash_token_is(at + 1, "pragma") &&
            !(ash_token_is(at + 2, "OPENCL") && ash_token_is(at + 3, "EXTENSION")))
            pragma = at->directive;
        if (pragma && at->directive == pragma)
            blank_token(at, text);
    }
}

/* What a macro makes is blanked only if all of it goes. */
static void blank(const bool *goes, const ash_expansion *expansion, char *text)
{
    const ash_token *at = expansion->tokens.items;
    bool blanks = false;
    for (const ash_token *written = expansion->written.items; written->length; written++) {
        bool some_go = false;
        bool some_stay = false;
        const ash_token *first = at;
        for (; at->origin == written->text; at++) {
            some_go |= goes[at - expansion->tokens.items];
            some_stay |= !goes[at - expansion->tokens.items] && !at->directive;
        }
        blanks = at > first ? some_go && !some_stay : blanks;
        if (blanks && !written->directive)
            blank_token(written, text);
    }
}

ashlar_status ash_definitions_blank(ash_definitions *definitions, const ash_expansion *expansion,
                                    ash_source *source)
{
    ashlar_text arrays = {0};
    list_arrays(definitions, &arrays);
    bool *goes = arrays.failed ? NULL : calloc(expansion->tokens.count + 1, sizeof *goes);
    for (bool spread = goes; spread;) {
        spread = false;
        for (ash_definition *definition = definitions->items;
             definition < definitions->items + definitions->count; definition++)
            if (!definition->reached && !definition->goes &&
                must_go(definitions, definition, source, arrays.data)) {
                spread = definition->goes = true;
                memset(goes + (definition->begin - expansion->tokens.items), true,
                       (size_t)(definition->end - definition->begin));
            }
    }
    free(arrays.data);
    if (!goes)
        return ASH_FAIL_MEMORY();
    for (const ash_definition *definition = definitions->items;
         definition < definitions->items + definitions->count; definition++)
        if (definition->goes && definition->body)
            blank_pragmas(definition, &expansion->written, source->text);
    blank(goes, expansion, source->text);
    free(goes);
    return ASHLAR_OK;
}
