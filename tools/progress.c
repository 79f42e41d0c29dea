/* Drawing the progress bar. */
#include "tools/progress.h"

#include <unistd.h>

#define REDRAW_S 0.1
#define LINE_COLUMNS 64

progress_bar progress_begin(void)
{
    return (progress_bar){.terminal = isatty(STDERR_FILENO), .start_s = command_now_s()};
}

void progress_show(progress_bar *bar, double share)
{
    static const char full[] = "########################################";
    const int width = sizeof full - 1;
    double now_s = command_now_s();
    if (!bar->terminal || share <= 0 || now_s - bar->drawn_s < REDRAW_S)
        return;
    bar->drawn_s = now_s;
    fprintf(stderr, "\r[%-*.*s] %3d%% %7.0f s left", width, (int)(share * width), full,
            (int)(100 * share), (now_s - bar->start_s) * (1 - share) / share);
}

void progress_end(const progress_bar *bar)
{
    if (bar->drawn_s > 0)
        fprintf(stderr, "\r%*s\r", LINE_COLUMNS, "");
}

static void show_query(void *bar, uint64_t done, uint64_t total)
{
    if (done < total)
        progress_show(bar, (double)done / (double)total);
}

ashlar_status progress_run_query(ashlar_query *query, ashlar_query_run_params params,
                                 ashlar_array **result)
{
    progress_bar bar = progress_begin();
    params.progress = show_query;
    params.user = &bar;
    ashlar_status status = ashlar_query_run(query, &params, NULL, result);
    progress_end(&bar);
    return status;
}
