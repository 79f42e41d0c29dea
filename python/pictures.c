/* The command's pictures, for notebooks. */
#include "python/pictures.h"

#include "tools/show.h"
#include "tools/tune.h"

#include <stdlib.h>

typedef struct named_layout {
    const ashlar_layout *layout;
    const char *spec;
} named_layout;

static ashlar_status draw_layout(svg *picture, void *user)
{
    const named_layout *named = user;
    return show_layout(picture, named->layout, named->spec);
}

ashlar_status picture_of_layout(const ashlar_layout *layout, const char *spec, const char *path)
{
    return svg_write(path, draw_layout, &(named_layout){layout, spec});
}

ashlar_status picture_of_tuning(const ashlar_tuning *tuning, ashlar_context *context,
                                const char *kernel, size_t fixed_count, const char *path)
{
    tune_report report = {.kernel = kernel, .fixed_any = fixed_count > 0};
    ashlar_status status = tune_report_read(&report, tuning, context);
    report.fixed_all = fixed_count >= report.info.array_count;
    if (status == ASHLAR_OK)
        status = svg_write(path, tune_draw_chart, &report);
    free(report.candidates);
    return status;
}
