/* Tracing: running a kernel on the host for one cell, whose coordinates are symbols. It knows the
 * small integers that make up offsets and the bounds of loops, and nothing else. This is the state
 * that expressions and statements share. */
#ifndef ASH_SOURCE_TRACE_H
#define ASH_SOURCE_TRACE_H

#include "lib/source/definitions.h"

#define ASH_TRACE_VARIABLES 256
#define ASH_TRACE_SITES 256
#define ASH_TRACE_DEPTH 96
/* After so many tokens, loops are no longer run, nor calls followed. */
#define ASH_TRACE_WORK 200000

#define ASH_ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

typedef enum ash_symbol_kind {
    ASH_SYMBOL_UNKNOWN,
    ASH_SYMBOL_NUMBER,
    ASH_SYMBOL_COORDINATE, /* the walk's, along `axis`, plus `number` */
    ASH_SYMBOL_ROUGH,      /* something else that comes from that coordinate */
    ASH_SYMBOL_LIST        /* the items of an initialiser or a vector */
} ash_symbol_kind;

typedef struct ash_symbol {
    ash_symbol_kind kind;
    int axis;
    int64_t number;
    const ash_token *list; /* its opening bracket */
    bool has_lanes;        /* it is of vectors, so `.x` is no struct's field */
    bool is_mutable;       /* it is an array, and not a constant one */
} ash_symbol;

typedef struct ash_variable {
    const ash_token *name;
    ash_symbol value;
    int doubt;       /* the trace's, where it was declared */
    bool is_integer; /* others are never known */
} ash_variable;

/* A loop to unroll, or a function to inline. */
typedef struct ash_site {
    const char *text; /* where it begins, in the source or in a macro */
    bool is_loop;
    bool refused; /* for one of its uses, and so for all */
} ash_site;

typedef enum ash_flow { ASH_FLOW_ON, ASH_FLOW_CONTINUE, ASH_FLOW_BREAK, ASH_FLOW_RETURN } ash_flow;

/* What a loop that turns out too long takes back. */
typedef struct ash_trace_state {
    ash_variable variables[ASH_TRACE_VARIABLES];
    int variable_count;
    ash_site sites[ASH_TRACE_SITES];
    int site_count;
    size_t tokens; /* that the compiler will be given */
    int taps[ASHLAR_MAX_BINDINGS];
    uint32_t set;    /* a bit for each array that a_SET has surely been used on */
    uint32_t missed; /* ...that it had not where the body ended */
    bool rolled;
} ash_trace_state;

typedef struct ash_trace {
    const ash_definitions *definitions;
    const ash_tokens *written;
    ash_source *source;
    const ash_token *at;
    const ash_token *end; /* of the definition that `at` is in */
    ash_trace_state state;
    int globals;       /* the variables of the whole file come first */
    int frame;         /* the first variable of the function */
    int rank;          /* the walk's, within its body; else 0 */
    int doubt;         /* conditions and loops around `at` whose outcome is not known */
    int alternatives;  /* those of them that are #ifs within the walk's body */
    int settled;       /* conditions around `at` whose outcome the trace has worked out */
    int walk_variable; /* the first of the walk's coordinates */
    int depth;
    int calls; /* that are under way */
    int doubtful_jumps;
    int subscripts;
    bool skips;     /* `at` is not reached, so it has no effect */
    bool exhausted; /* something was too deep to read, or a `goto` makes a loop */
    ash_flow flow;
    ash_symbol result; /* of the function */
    size_t work;
    /* Runs the statement at `at`, for calls. */
    void (*run)(struct ash_trace *trace);
} ash_trace;

static inline ash_symbol ash_symbol_number(int64_t number)
{
    /* No offset or bound is this large, and no arithmetic on smaller ones overflows. */
    bool small = number >= INT32_MIN && number <= INT32_MAX;
    return (ash_symbol){small ? ASH_SYMBOL_NUMBER : ASH_SYMBOL_UNKNOWN, .number = number};
}

/* What is left of a value after something unknown is done to it. */
ash_symbol ash_symbol_blur(ash_symbol value);

/* Whether the next token is one of `words`. */
bool ash_trace_sees(const ash_trace *trace, const char *words);

/* The same, and if so it moves on. */
bool ash_trace_takes(ash_trace *trace, const char *words);

void ash_trace_advance(ash_trace *trace);

/* Moves past the bracket that closes the one at `open`. */
void ash_trace_close(ash_trace *trace, const ash_token *open);

/* False, with the rest of the definition given up, if the nesting is too deep. Else the caller
 * lowers `depth` again. */
bool ash_trace_descend(ash_trace *trace);

/* The variable that a name stands for, or NULL. */
ash_variable *ash_trace_find(ash_trace *trace, const ash_token *name);

void ash_trace_declare(ash_trace *trace, const ash_token *name, ash_symbol value, bool is_integer);

/* `variable` may be NULL. */
void ash_trace_assign(ash_trace *trace, ash_variable *variable, ash_symbol value);

/* Blurs every variable that these tokens may change. */
void ash_trace_forget(ash_trace *trace, const ash_token *begin, const ash_token *end);

void ash_trace_note_site(ash_trace *trace, const ash_token *token, bool is_loop, bool refused);

/* Adds an access to an array's hints. */
void ash_trace_touch(ash_trace *trace, int array, const ash_symbol *cell, int rank, bool writes);

/* Notes that a macro needs this cell to be in bounds. */
void ash_trace_need(ash_trace *trace, int array, const ash_symbol *cell, int rank);

/* Notes an a_SET. */
void ash_trace_set(ash_trace *trace, int array, const ash_token *macro);

#endif
