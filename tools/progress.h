/* A progress bar on standard error, drawn only where that is a terminal. */
#ifndef ASHLAR_TOOLS_PROGRESS_H
#define ASHLAR_TOOLS_PROGRESS_H

#include "tools/command.h"

typedef struct progress_bar {
    bool terminal;
    double start_s;
    double drawn_s; /* 0 until it is first drawn */
} progress_bar;

progress_bar progress_begin(void);

/* `share` is from 0 to 1. Calls in quick succession draw once. */
void progress_show(progress_bar *bar, double share);

/* Wipes the bar. */
void progress_end(const progress_bar *bar);

/* Runs a query with a bar of its own, and waits. */
ashlar_status progress_run_query(ashlar_query *query, ashlar_query_run_params params,
                                 ashlar_array **result);

#endif
