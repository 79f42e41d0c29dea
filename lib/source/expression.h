/* Tracing an expression. */
#ifndef ASH_SOURCE_EXPRESSION_H
#define ASH_SOURCE_EXPRESSION_H

#include "lib/source/trace.h"

/* These stop before the first token that is no part of it, which may be the first of all. */
ash_symbol ash_trace_expression(ash_trace *trace);
ash_symbol ash_trace_operand(ash_trace *trace); /* up to a comma */

/* Whether a word makes a declaration's type something else than an integer. */
bool ash_is_fractional_type(const ash_token *word);

/* Whether a word names a vector of integers. */
bool ash_is_vector_type(const ash_token *word);

#endif
