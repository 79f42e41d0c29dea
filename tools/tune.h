/* The report of `ashlar tune`, in its three forms. */
#ifndef ASHLAR_TOOLS_TUNE_H
#define ASHLAR_TOOLS_TUNE_H

#include "tools/svg.h"

typedef struct tune_report {
    const char *kernel;
    ashlar_device_info device;
    ashlar_tuning_info info;
    ashlar_candidate_info *candidates;
    size_t launch_count;
    int rank; /* of the traversals; 0 for a kernel with no FOREACH */
    bool fixed_any, fixed_all;
} tune_report;

/* Sets `device`, `info` and `candidates`, which the caller frees even after a failure. */
ashlar_status tune_report_read(tune_report *report, const ashlar_tuning *tuning,
                               ashlar_context *context);

void tune_print_table(const tune_report *report);
void tune_print_json(const tune_report *report);

/* For svg_write(), with a tune_report. */
ashlar_status tune_draw_chart(svg *picture, void *user);

#endif
