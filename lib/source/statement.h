/* Tracing a statement. */
#ifndef ASH_SOURCE_STATEMENT_H
#define ASH_SOURCE_STATEMENT_H

#include "lib/source/trace.h"

/* It moves on by at least one token, unless it is at the end. */
void ash_trace_statement(ash_trace *trace);

#endif
