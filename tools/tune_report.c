/* The report of `ashlar tune`: a table, JSON and a chart. */
#include "tools/tune.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define CHART_ROWS 40
#define CHART_WIDTH 420.0
#define BAR_HEIGHT 14.0

/* Text by value. What does not fit is cut off; JSON does not pass through here. */
typedef struct phrase {
    char text[400];
} phrase;

ashlar_status tune_report_read(tune_report *report, const ashlar_tuning *tuning,
                               ashlar_context *context)
{
    report->device.struct_size = sizeof report->device;
    report->info.struct_size = sizeof report->info;
    COMMAND_TRY(ashlar_device_describe(context, 0, &report->device));
    COMMAND_TRY(ashlar_tuning_describe(tuning, &report->info));
    report->candidates = calloc(report->info.candidate_count, sizeof *report->candidates);
    if (!report->candidates)
        return COMMAND_NO_MEMORY();
    for (size_t i = 0; i < report->info.candidate_count; i++) {
        report->candidates[i].struct_size = sizeof *report->candidates;
        COMMAND_TRY(ashlar_tuning_describe_candidate(tuning, i, &report->candidates[i]));
    }
    return ASHLAR_OK;
}

static void add(phrase *words, const char *format, ...) ASHLAR_PRINTF(2, 3);
static void add(phrase *words, const char *format, ...)
{
    size_t length = strlen(words->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words->text + length, sizeof words->text - length, format, arguments);
    va_end(arguments);
}

/* One spec if all arrays have it. */
static phrase layouts_of(const tune_report *report, size_t position)
{
    const char *const *layouts = report->candidates[position].layouts;
    size_t count = report->info.array_count, equal = 0;
    phrase words = {""};
    while (equal < count && !strcmp(layouts[equal], layouts[0]))
        equal++;
    for (size_t i = 0; i < count && equal < count; i++)
        add(&words, "%s%s=%s", i ? " " : "", report->info.names[i], layouts[i]);
    if (count && equal == count)
        add(&words, "%s", layouts[0]);
    if (position == report->info.baseline)
        add(&words, " (baseline)");
    return words;
}

static phrase factors_of(const tune_report *report, const int *factors, const char *separator)
{
    phrase words = {""};
    for (int axis = 0; axis < report->rank; axis++)
        add(&words, "%s%d", axis ? separator : "", factors[axis] ? factors[axis] : 1);
    return words;
}

static phrase time_of(double seconds)
{
    phrase words = {""};
    add(&words, "%.*f ms", seconds < 0.01 ? 3 : 1, 1e3 * seconds);
    return words;
}

/* The best in the baseline's layouts. */
static const ashlar_candidate_info *home_of(const tune_report *report)
{
    const ashlar_candidate_info *home = report->candidates,
                                *baseline = home + report->info.baseline;
    for (size_t i = 0; i < report->info.array_count;) {
        bool same = !strcmp(home->layouts[i], baseline->layouts[i]);
        home += !same;
        i = same ? i + 1 : 0;
    }
    return home;
}

static phrase verdict_of(const tune_report *report)
{
    const ashlar_candidate_info *pick = &report->candidates[report->info.pick];
    const char *home = report->fixed_any ? "the baseline's layouts" : "linear";
    phrase words = {""};
    if (report->info.verdict == ASHLAR_OTHER_WINS)
        add(&words, "%s wins: %.2f times as fast as %s. Converting pays after %.0f run%s.",
            layouts_of(report, report->info.pick).text, home_of(report)->round_s / pick->round_s,
            home, fmax(pick->payback_rounds, 1), pick->payback_rounds > 1 ? "s" : "");
    else if (report->info.verdict == ASHLAR_WITHIN_NOISE)
        add(&words, "The lead of %s is within the noise: keep %s.", layouts_of(report, 0).text,
            home);
    else if (report->fixed_all)
        add(&words, "The best traversal is %.2f times as fast as the default.",
            report->candidates[report->info.baseline].round_s / pick->round_s);
    else
        add(&words, "No layout that was measured beats %s.", home);
    return words;
}

static int widest_layouts(const tune_report *report, size_t count)
{
    size_t width = strlen("layouts");
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(layouts_of(report, i).text);
        width = length > width ? length : width;
    }
    return (int)width;
}

static size_t count_measured(const tune_report *report)
{
    size_t count = 0;
    while (count < report->info.candidate_count && !report->candidates[count].skipped)
        count++;
    return count;
}

static void print_row(const tune_report *report, size_t position, int width)
{
    const ashlar_candidate_info *row = &report->candidates[position];
    const ashlar_traversal *last = &row->traversals[report->launch_count - 1];
    phrase payback = {""};
    if (isfinite(row->payback_rounds))
        add(&payback, "%.0f", fmax(row->payback_rounds, 1));
    printf(
        "%c %-*s %10s %5.1f%% %10s %10s %7s  %-9s %s\n", position == report->info.pick ? '*' : ' ',
        width, layouts_of(report, position).text, time_of(row->round_s).text,
        100 * row->spread_s / row->round_s, command_size(row->storage_bytes).text,
        row->convert_s > 0 ? time_of(row->convert_s).text : "-", *payback.text ? payback.text : "-",
        factors_of(report, last->group, "x").text, factors_of(report, last->cells, "x").text);
}

void tune_print_table(const tune_report *report)
{
    size_t measured = count_measured(report);
    int width = widest_layouts(report, measured);
    printf("Tuning %s on %s\n\n", report->kernel, report->device.name);
    printf("  %-*s %10s %6s %10s %10s %7s  %-9s %s\n", width, "layouts", "time", "spread", "memory",
           "convert", "payback", "group", "cells");
    for (size_t i = 0; i < measured; i++)
        print_row(report, i, width);
    for (size_t i = measured; i < report->info.candidate_count; i++) {
        const char *reason = report->candidates[i].skipped;
        printf("%sSkipped %s: %.*s\n", i == measured ? "\n" : "", layouts_of(report, i).text,
               (int)strcspn(reason, "\n"), reason);
    }
    printf("\n%s\n", verdict_of(report).text);
    if (!report->info.complete)
        puts("The time ran out; with a longer --time, more is tried.");
}

static void print_json_candidate(const tune_report *report, const ashlar_candidate_info *row)
{
    fputs("{\"layouts\": {", stdout);
    for (size_t i = 0; i < report->info.array_count; i++) {
        printf("%s\"%s\": ", i ? ", " : "", report->info.names[i]);
        command_print_json(stdout, row->layouts[i]);
    }
    if (row->skipped) {
        fputs("}, \"skipped\": ", stdout);
        command_print_json(stdout, row->skipped);
        putchar('}');
        return;
    }
    printf("}, \"seconds\": %.6g, \"spread_seconds\": %.6g, \"storage_bytes\": %" PRIu64
           ", \"convert_seconds\": %.6g, \"payback_runs\": ",
           row->round_s, row->spread_s, row->storage_bytes, row->convert_s);
    if (isfinite(row->payback_rounds))
        printf("%.0f", row->payback_rounds);
    else
        fputs("null", stdout);
    fputs(", \"traversals\": [", stdout);
    for (size_t i = 0; report->rank && i < report->launch_count; i++)
        printf("%s{\"group\": [%s], \"cells\": [%s]}", i ? ", " : "",
               factors_of(report, row->traversals[i].group, ", ").text,
               factors_of(report, row->traversals[i].cells, ", ").text);
    fputs("]}", stdout);
}

void tune_print_json(const tune_report *report)
{
    static const char *const verdicts[] = {[ASHLAR_BASELINE_WINS] = "baseline",
                                           [ASHLAR_WITHIN_NOISE] = "noise",
                                           [ASHLAR_OTHER_WINS] = "other"};
    const ashlar_tuning_info *info = &report->info;
    printf("{\"kernel\": \"%s\", \"device\": ", report->kernel);
    command_print_json(stdout, report->device.name);
    printf(", \"verdict\": \"%s\", \"complete\": %s, \"pick\": %zu, \"baseline\": %zu, "
           "\"candidates\": [",
           verdicts[info->verdict], info->complete ? "true" : "false", info->pick, info->baseline);
    for (size_t i = 0; i < info->candidate_count; i++) {
        fputs(i ? ",\n " : "\n ", stdout);
        print_json_candidate(report, &report->candidates[i]);
    }
    puts("]}");
}

ashlar_status tune_draw_chart(svg *picture, void *user)
{
    const tune_report *report = user;
    size_t measured = count_measured(report), shown = measured < CHART_ROWS ? measured : CHART_ROWS;
    double y = SVG_MARGIN + SVG_LINE / 2;
    double left = SVG_MARGIN + SVG_LETTER * (widest_layouts(report, measured) + 1);
    double slowest_s = fmax(report->candidates[shown - 1].round_s,
                            report->candidates[report->info.baseline].round_s);
    svg_text(picture, SVG_MARGIN, y, "%s on %s", report->kernel, report->device.name);
    y += SVG_LINE / 2;
    for (size_t i = 0; i < measured; i++) {
        const ashlar_candidate_info *row = &report->candidates[i];
        bool baseline = i == report->info.baseline;
        if (i >= shown && !baseline)
            continue;
        double width = CHART_WIDTH * row->round_s / slowest_s;
        double spread = CHART_WIDTH * fmin(row->spread_s, row->round_s) / slowest_s;
        svg_text(picture, SVG_MARGIN, y += SVG_LINE, "%s", layouts_of(report, i).text);
        svg_rect(picture, left, y - BAR_HEIGHT + 3, width, BAR_HEIGHT,
                 i == report->info.pick ? SVG_GREEN
                 : baseline             ? SVG_ORANGE
                                        : SVG_BLUE,
                 "none");
        svg_rect(picture, left + width - spread / 2, y - BAR_HEIGHT / 2 + 2, spread, 2, SVG_INK,
                 "none");
        svg_text(picture, left + width + spread / 2 + SVG_LETTER, y, "%s, %s",
                 time_of(row->round_s).text, command_size(row->storage_bytes).text);
    }
    y += 1.5 * SVG_LINE;
    double x = svg_legend(picture, SVG_MARGIN, y, SVG_GREEN, "the pick");
    if (report->info.pick != report->info.baseline)
        x = svg_legend(picture, x, y, SVG_ORANGE, "untuned");
    svg_legend(picture, x, y, SVG_INK, "spread");
    svg_text(picture, SVG_MARGIN, y + SVG_LINE, "%s", verdict_of(report).text);
    return ASHLAR_OK;
}
