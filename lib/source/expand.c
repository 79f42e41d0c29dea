/* A preprocessor for reading kernels. The compiler still gets the user's own text. */
#include "lib/source/expand.h"

#include "lib/base/error.h"
#include "lib/base/number.h"
#include "lib/base/type.h"
#include "lib/source/condition.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUCKETS 1024
#define MAX_NESTING 256            /* of #if, and of macros in arguments */
#define MAX_WORK ((size_t)1 << 22) /* tokens that macros make, and bytes that ## does */

typedef struct ash_pasted {
    struct ash_pasted *next;
    char text[];
} pasted;

/* An open #if. */
typedef struct level {
    const ash_token *group;  /* its first directive */
    const ash_token *branch; /* its latest */
    bool skips;
    bool done;   /* no later branch can be taken */
    bool unsure; /* its branches are marked as alternatives */
} level;

typedef struct macro {
    const struct macro *older; /* in its bucket */
    const ash_token *name;
    const ash_token *body; /* NULL for an #undef */
    int depth;             /* of the innermost unsure #if around it, or 0 */
    level where;           /* that #if */
    bool is_active;
} macro;

typedef struct expander {
    ash_expansion *expansion;
    macro *macros;
    uint32_t macro_count;
    const macro *buckets[BUCKETS];
    level levels[MAX_NESTING + 1];
    int depth;
    int recursion;
    size_t work;
} expander;

typedef struct stream {
    expander *owner;
    /* What comes next, last first. An empty token ends the macro that its `directive` numbers. */
    ash_tokens pending;
    const ash_token *source; /* what follows that, or NULL */
} stream;

static const ash_token marks[] = {
    {"#if", 3, .directive = 1}, {"#else", 5, .directive = 1}, {"#endif", 6, .directive = 1}};
static const ash_token truths[] = {{"0", 1}, {"1", 1}, {"__unknown", 9, .is_word = true}};

static ashlar_status expand_list(expander *e, const ash_token *begin, const ash_token *end,
                                 ash_tokens *out);

static ashlar_status refuse(const char *what)
{
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                    "its %s past the limits, which are %d levels and %zu tokens", what, MAX_NESTING,
                    MAX_WORK);
}

static size_t bucket_of(const ash_token *name)
{
    return ash_digest(ASH_DIGEST_START, name->text, name->length) % BUCKETS;
}

static bool is_certain(const expander *e, const macro *m)
{
    return m->depth <= e->depth && e->levels[m->depth].branch == m->where.branch;
}

/* The latest definition, from `m` back, but for those in another branch of an open #if. */
static const macro *find_from(const expander *e, const macro *m, const ash_token *name)
{
    while (m && (!ash_token_equal(m->name, name) || (!is_certain(e, m) && m->depth <= e->depth &&
                                                     e->levels[m->depth].group == m->where.group)))
        m = m->older;
    return m;
}

static const macro *find(const expander *e, const ash_token *name)
{
    return name->is_word ? find_from(e, e->buckets[bucket_of(name)], name) : NULL;
}

static bool takes_arguments(const macro *m)
{
    return m->body > m->name + 1;
}

static void define(expander *e, const ash_token *name, bool has_body)
{
    macro *m = &e->macros[e->macro_count++];
    *m = (macro){e->buckets[bucket_of(name)], name, has_body ? name + 1 : NULL, e->depth};
    if (has_body && name->text[name->length] == '(')
        while (m->body->directive == name->directive && !ash_token_is(m->body - 1, ")"))
            m->body++;
    while (m->depth && !e->levels[m->depth].unsure)
        m->depth--;
    m->where = e->levels[m->depth];
    e->buckets[bucket_of(name)] = m;
}

static ash_truth is_defined(const expander *e, const ash_token *name)
{
    const macro *m = find(e, name);
    if (m)
        return !is_certain(e, m) ? ASH_UNKNOWN : m->body ? ASH_TRUE : ASH_FALSE;
    char word[ASHLAR_MAX_NAME + 1];
    snprintf(word, sizeof word, "%.*s", (int)name->length, name->text);
    bool is_others = ash_is_reserved(word) || ash_token_array(name, ASH_ARRAY_MACROS) ||
                     !strncmp(word, "cl_", 3) || !strncmp(word, "POCL_", 5);
    return is_others || e->expansion->has_includes ? ASH_UNKNOWN : ASH_FALSE;
}

static ashlar_status decide(expander *e, const ash_token *keyword, ash_truth *truth)
{
    if (ash_token_is(keyword, "else ifdef ifndef")) {
        *truth = ash_token_is(keyword, "else") ? ASH_TRUE : is_defined(e, keyword + 1);
        if (ash_token_is(keyword, "ifndef") && *truth != ASH_UNKNOWN)
            *truth = *truth == ASH_TRUE ? ASH_FALSE : ASH_TRUE;
        return ASHLAR_OK;
    }
    ash_tokens line = {0};
    ash_tokens expanded = {0};
    ashlar_status status = ASHLAR_OK;
    for (const ash_token *at = keyword + 1; !status && at->directive == keyword->directive; at++) {
        ash_token token = *at;
        if (ash_token_is(at, "defined")) {
            bool bracketed = ash_token_is(at + 1, "(");
            token = truths[is_defined(e, at + 1 + bracketed)];
            at += bracketed ? 3 : 1;
        }
        token.directive = 0;
        status = ash_tokens_add(&line, &token);
    }
    if (status == ASHLAR_OK && line.count)
        status = expand_list(e, line.items, line.items + line.count, &expanded);
    for (size_t i = 0; i < expanded.count; i++)
        if (expanded.items[i].is_word && is_defined(e, &expanded.items[i]) == ASH_FALSE)
            expanded.items[i] = truths[ASH_FALSE];
    *truth = ash_condition(&expanded);
    ash_tokens_free(&line);
    ash_tokens_free(&expanded);
    return status;
}

static ashlar_status enter_branch(expander *e, const ash_token *keyword, ash_token *mark)
{
    level *open = &e->levels[e->depth];
    ash_truth truth = ASH_FALSE;
    open->branch = keyword;
    if (!open->done)
        ASH_TRY(decide(e, keyword, &truth));
    open->skips = truth == ASH_FALSE;
    open->done |= truth == ASH_TRUE;
    if (truth == ASH_UNKNOWN || (truth == ASH_TRUE && open->unsure))
        *mark = marks[open->unsure];
    open->unsure |= truth == ASH_UNKNOWN;
    return ASHLAR_OK;
}

/* A directive that begins or ends an alternative leaves its mark. */
static ashlar_status obey(expander *e, const ash_token *keyword, ash_token *mark)
{
    bool skips = e->levels[e->depth].skips;
    if (ash_token_is(keyword, "if ifdef ifndef")) {
        if (e->depth == MAX_NESTING)
            return refuse("#ifs nest");
        e->levels[++e->depth] = (level){keyword, .done = skips};
    }
    if (e->depth && ash_token_is(keyword, "if ifdef ifndef elif else"))
        return enter_branch(e, keyword, mark);
    if (e->depth && ash_token_is(keyword, "endif") && e->levels[e->depth--].unsure)
        *mark = marks[2];
    if (!skips && ash_token_is(keyword, "define undef") &&
        keyword[1].directive == keyword->directive)
        define(e, keyword + 1, ash_token_is(keyword, "define"));
    e->expansion->has_includes |= !skips && ash_token_is(keyword, "include");
    return ASHLAR_OK;
}

/* At the end, the token is empty. */
static ashlar_status next(stream *s, ash_token *token)
{
    expander *e = s->owner;
    while (s->pending.count) {
        *token = s->pending.items[--s->pending.count];
        if (token->length)
            return ASHLAR_OK;
        e->macros[token->directive].is_active = false;
    }
    *token = (ash_token){0};
    while (!token->length && s->source && s->source->length) {
        const ash_token *at = s->source++;
        if (!at->directive && !e->levels[e->depth].skips)
            *token = *at;
        else if (at->directive && at[-1].directive != at->directive &&
                 at[1].directive == at->directive)
            ASH_TRY(obey(e, at + 1, token));
        token->origin = at->origin;
    }
    return ASHLAR_OK;
}

static ashlar_status push(stream *s, const ash_token *begin, const ash_token *end)
{
    if ((s->owner->work += (size_t)(end - begin)) > MAX_WORK)
        return refuse("macros expand");
    while (end > begin)
        ASH_TRY(ash_tokens_add(&s->pending, --end));
    return ASHLAR_OK;
}

/* Gives a call's arguments with their brackets, or nothing if none follow. */
static ashlar_status read_call(stream *s, ash_tokens *call)
{
    int depth = 0;
    do {
        ash_token token;
        ASH_TRY(next(s, &token));
        depth += ash_token_is(&token, "(") - ash_token_is(&token, ")");
        if (!token.length)
            return ASHLAR_OK;
        if (!call->count && depth != 1)
            return push(s, &token, &token + 1);
        ASH_TRY(ash_tokens_add(call, &token));
    } while (depth > 0);
    return ASHLAR_OK;
}

static const ash_token *end_of_argument(const ash_token *at, bool is_variadic)
{
    for (int depth = 0; at->length && (depth || !ash_token_is(at, is_variadic ? ")" : ", )")); at++)
        depth += ash_token_is(at, "(") - ash_token_is(at, ")");
    return at;
}

/* Sets `range` to the argument that a token of a macro's body stands for, if it stands for one. */
static bool find_argument(const macro *m, const ash_token *token, const ash_tokens *call,
                          const ash_token **range)
{
    const ash_token *argument = call->items;
    for (const ash_token *at = m->name + 2; token->is_word && at < m->body; at += 2) {
        bool is_rest = ash_token_is(at, ".");
        const ash_token *begin = argument + ash_token_is(argument, "( ,");
        argument = end_of_argument(begin, is_rest || ash_token_is(at + 1, "."));
        if (is_rest ? ash_token_is(token, "__VA_ARGS__") : ash_token_equal(at, token)) {
            range[0] = begin;
            range[1] = argument;
            return true;
        }
    }
    return false;
}

static ashlar_status paste(expander *e, ash_token *left, const ash_token *right)
{
    size_t length = left->length + right->length;
    if ((e->work += length) > MAX_WORK)
        return refuse("macros expand");
    pasted *made = calloc(1, sizeof *made + length + 1);
    if (!made)
        return ASH_FAIL_MEMORY();
    made->next = e->expansion->pasted;
    e->expansion->pasted = made;
    memcpy(made->text, left->text, left->length);
    memcpy(made->text + left->length, right->text, right->length);
    *left = (ash_token){made->text, length, .is_word = left->is_word};
    return ASHLAR_OK;
}

static ashlar_status substitute(expander *e, const macro *m, const ash_tokens *call,
                                ash_tokens *out)
{
    size_t operand = out->count; /* where the left side of a ## would begin */
    for (const ash_token *at = m->body; at->directive == m->name->directive; at++) {
        ash_token token = ash_token_is(at - 1, "#") ? (ash_token){"\"\"", 2} : *at;
        token.directive = 0;
        if (ash_token_is(at, "# ##"))
            continue;
        const ash_token *range[] = {&token, &token + 1};
        bool joins = ash_token_is(at - 1, "##");
        operand = joins ? operand : out->count;
        if (find_argument(m, &token, call, range) && !joins && !ash_token_is(at + 1, "##")) {
            ASH_TRY(expand_list(e, range[0], range[1], out));
            continue;
        }
        if (joins && out->count > operand && range[0] < range[1] &&
            !ash_token_is(&out->items[out->count - 1], ","))
            ASH_TRY(paste(e, &out->items[out->count - 1], range[0]++));
        while (range[0] < range[1])
            ASH_TRY(ash_tokens_add(out, range[0]++));
    }
    return ASHLAR_OK;
}

/* Writes what each definition that may hold would give. The name may be a function's instead. */
static ashlar_status replace(expander *e, const macro *latest, const ash_tokens *call,
                             ash_tokens *out)
{
    if (is_certain(e, latest))
        return substitute(e, latest, call, out);
    const macro *m = latest;
    for (bool more = true; m && more; m = find_from(e, m->older, m->name)) {
        more = !is_certain(e, m);
        if (!m->body || takes_arguments(m) != takes_arguments(latest))
            continue;
        ASH_TRY(ash_tokens_add(out, &marks[m != latest]));
        ASH_TRY(substitute(e, m, call, out));
    }
    if (call->count) {
        ASH_TRY(ash_tokens_add(out, &marks[1]));
        ASH_TRY(ash_tokens_add(out, &(ash_token){latest->name->text, latest->name->length,
                                                 .is_word = true, .is_final = true}));
    }
    for (size_t i = 0; i < call->count; i++)
        ASH_TRY(ash_tokens_add(out, &call->items[i]));
    return ash_tokens_add(out, &marks[2]);
}

/* Puts a macro's replacement back into the stream, unless it lacks its arguments. */
static ashlar_status invoke(stream *s, const macro *m, const ash_token *name, bool *replaced)
{
    expander *e = s->owner;
    ash_tokens call = {0};
    ash_tokens replacement = {0};
    ash_token end = {.directive = (uint32_t)(m - e->macros)};
    ashlar_status status = takes_arguments(m) ? read_call(s, &call) : ASHLAR_OK;
    *replaced = call.count || !takes_arguments(m);
    if (status == ASHLAR_OK && *replaced)
        status = replace(e, m, &call, &replacement);
    for (size_t i = 0; i < replacement.count; i++)
        replacement.items[i].origin = name->origin;
    if (status == ASHLAR_OK && *replaced)
        status = push(s, &end, &end + 1);
    if (status == ASHLAR_OK && replacement.count)
        status = push(s, replacement.items, replacement.items + replacement.count);
    e->macros[end.directive].is_active = *replaced;
    ash_tokens_free(&call);
    ash_tokens_free(&replacement);
    return status;
}

static ashlar_status drain(stream *s, ash_tokens *out)
{
    for (;;) {
        ash_token token;
        ASH_TRY(next(s, &token));
        if (!token.length)
            return ASHLAR_OK;
        const macro *m = token.is_final ? NULL : find(s->owner, &token);
        bool replaced = false;
        token.is_final |= m && m->is_active;
        if (m && m->body && !token.is_final)
            ASH_TRY(invoke(s, m, &token, &replaced));
        if (!replaced)
            ASH_TRY(ash_tokens_add(out, &token));
    }
}

static ashlar_status expand_list(expander *e, const ash_token *begin, const ash_token *end,
                                 ash_tokens *out)
{
    stream s = {e};
    ashlar_status status =
        ++e->recursion > MAX_NESTING ? refuse("macros nest") : push(&s, begin, end);
    if (status == ASHLAR_OK)
        status = drain(&s, out);
    e->recursion--;
    ash_tokens_free(&s.pending);
    return status;
}

static ashlar_status expand_all(expander *e, const ash_tokens *defines)
{
    const ash_tokens parts[] = {*defines, e->expansion->written};
    size_t most = 1;
    for (size_t i = 0; i < ASH_COUNT(parts); i++)
        for (const ash_token *at = parts[i].items; at->length; at++)
            most += at->directive && ash_token_is(at, "define undef");
    if (!(e->macros = calloc(most, sizeof *e->macros)))
        return ASH_FAIL_MEMORY();
    stream s = {e};
    ashlar_status status = ash_tokens_read("", &e->expansion->tokens);
    for (size_t i = 0; status == ASHLAR_OK && i < ASH_COUNT(parts); i++) {
        s.source = parts[i].items;
        status = drain(&s, &e->expansion->tokens);
    }
    ash_tokens_free(&s.pending);
    free(e->macros);
    return status;
}

ashlar_status ash_expand(const char *text, const ash_build_options *options,
                         ash_expansion *expansion)
{
    expansion->has_includes = options->includes;
    ASH_TRY(ash_tokens_read(text, &expansion->written));
    ash_tokens defines = {0};
    ashlar_status status = ash_tokens_read(options->defines.data, &defines);
    if (status == ASHLAR_OK)
        status = expand_all(&(expander){expansion}, &defines);
    ash_tokens_free(&defines);
    return status;
}

void ash_expansion_free(ash_expansion *expansion)
{
    while (expansion->pasted) {
        pasted *done = expansion->pasted;
        expansion->pasted = done->next;
        free(done);
    }
    ash_tokens_free(&expansion->tokens);
    ash_tokens_free(&expansion->written);
}
