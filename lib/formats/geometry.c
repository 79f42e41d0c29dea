/* Units, and the parts of a geometry that formats hold in different ways. */
#include "lib/formats/format.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* Directions pass through 32-bit floats in NIfTI. */
#define SAME_DIRECTION 1e-6

typedef struct unit {
    const char *name;
    double meters;
    double seconds;
    const char *symbols[5];
} unit;

static const unit units[] = {
    {"kilometer", 1e3, 0, {"km", "kilometre"}},
    {"meter", 1, 0, {"m", "metre"}},
    {"inch", 0.0254, 0, {"in", "inches"}},
    {"centimeter", 1e-2, 0, {"cm", "centimetre"}},
    {"millimeter", 1e-3, 0, {"mm", "millimetre"}},
    {"micrometer", 1e-6, 0, {"um", "\u00b5m", "\u03bcm", "micron", "micrometre"}},
    {"nanometer", 1e-9, 0, {"nm", "nanometre"}},
    {"angstrom", 1e-10, 0, {"angstrom", "\u00c5", "\u212b"}},
    {"picometer", 1e-12, 0, {"pm", "picometre"}},
    {"day", 0, 86400, {"d"}},
    {"hour", 0, 3600, {"h", "hr"}},
    {"minute", 0, 60, {"min"}},
    {"second", 0, 1, {"s", "sec"}},
    {"millisecond", 0, 1e-3, {"ms", "msec"}},
    {"microsecond", 0, 1e-6, {"us", "\u00b5s", "\u03bcs", "usec"}},
    {"nanosecond", 0, 1e-9, {"ns"}},
};

/* A symbol's case matters, as in "Mm". A word's does not, and it may be plural. */
static bool is_spelt(const char *text, const char *word)
{
    size_t length = strlen(word);
    if (length <= 3)
        return strcmp(text, word) == 0;
    return strncasecmp(text, word, length) == 0 &&
           (!text[length] || strcasecmp(text + length, "s") == 0);
}

static const unit *find_unit(const char *text)
{
    static const unit unknown = {0};
    for (const unit *one = units; one < units + ASHF_COUNT(units); one++) {
        bool found = is_spelt(text, one->name);
        for (size_t i = 0; i < ASHF_COUNT(one->symbols) && one->symbols[i]; i++)
            found |= is_spelt(text, one->symbols[i]);
        if (found)
            return one;
    }
    return &unknown;
}

void ashf_set_unit(ashlar_axis *axis, const char *spelling)
{
    const char *name = find_unit(spelling)->name;
    name = name ? name : strlen(spelling) < sizeof axis->unit ? spelling : "";
    memmove(axis->unit, name, strlen(name) + 1);
}

double ashf_unit_meters(const char *name)
{
    return find_unit(name)->meters;
}

double ashf_unit_seconds(const char *name)
{
    return find_unit(name)->seconds;
}

const char *ashf_unit_symbol(const char *name)
{
    const char *symbol = find_unit(name)->symbols[0];
    return symbol ? symbol : name;
}

bool ashf_has_direction(const ashlar_axis *axis)
{
    return axis->direction[0] != 0 || axis->direction[1] != 0 || axis->direction[2] != 0;
}

void ashf_set_step(ashlar_axis *axis, const double *step)
{
    double length = hypot(hypot(step[0], step[1]), step[2]);
    axis->spacing = isfinite(length) ? length : 0;
    for (int i = 0; i < 3; i++)
        axis->direction[i] = axis->spacing > 0 && step[i] != 0 ? step[i] / length : 0;
}

bool ashf_has_geometry(const ashlar_geometry *geometry, int rank)
{
    bool any = geometry->space != ASHLAR_SPACE_NONE;
    for (const ashlar_axis *axis = geometry->axes; axis < geometry->axes + rank; axis++)
        any |= axis->name[0] || axis->unit[0] || axis->spacing != 0 || axis->offset != 0;
    return any;
}

/* The axis of the space that an axis runs along, forwards; or -1. */
static int runs_along(const ashlar_axis *axis)
{
    for (int i = 0; i < 3; i++)
        if (axis->direction[i] > 0 && fabs(axis->direction[(i + 1) % 3]) < SAME_DIRECTION &&
            fabs(axis->direction[(i + 2) % 3]) < SAME_DIRECTION)
            return i;
    return -1;
}

bool ashf_drop_orientation(ashlar_geometry *geometry, int rank)
{
    if (geometry->space == ASHLAR_SPACE_NONE)
        return true;
    bool aligned = true;
    bool named_alike = true;
    for (ashlar_axis *axis = geometry->axes; axis < geometry->axes + rank; axis++) {
        if (ashf_has_direction(axis)) {
            aligned &= runs_along(axis) >= 0;
            named_alike &= axis->name[0] == 'x' + runs_along(axis);
        }
    }
    for (ashlar_axis *axis = geometry->axes; axis < geometry->axes + rank; axis++) {
        if (ashf_has_direction(axis))
            axis->offset = aligned ? geometry->origin[runs_along(axis)] : 0;
        memset(axis->direction, 0, sizeof axis->direction);
    }
    geometry->space = ASHLAR_SPACE_NONE;
    memset(geometry->origin, 0, sizeof geometry->origin);
    return aligned && named_alike;
}
