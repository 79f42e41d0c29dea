/* Between a NRRD header's fields and a geometry. */
#include "lib/formats/nrrd/header.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define WORD_BYTES 256

/* A field with a value for each axis: a word, a string in quotes, or a vector in brackets. */
typedef struct words {
    int count; /* 0 if the field is absent or odd */
    char text[ASHLAR_MAX_RANK][WORD_BYTES];
} words;

typedef struct parser {
    const ashf_nrrd_header *header;
    bool odd;
} parser;

static bool split(const char *at, words *found)
{
    for (; *(at += strspn(at, " \t")); found->count++) {
        size_t length = strcspn(at + 1, *at == '"' ? "\"" : *at == '(' ? ")" : " \t") + 1;
        bool closed = *at == '"' || *at == '(';
        if (found->count == ASHLAR_MAX_RANK || length >= WORD_BYTES || (closed && !at[length]))
            return false;
        snprintf(found->text[found->count], WORD_BYTES, "%.*s", (int)length - closed, at + closed);
        at += length + closed;
    }
    return true;
}

static words find_words(parser *self, const char *field, int count)
{
    words found = {0};
    const char *value = ashf_nrrd_find(self->header, field);
    if (value && (!split(value, &found) || found.count != count)) {
        self->odd = true;
        found.count = 0;
    }
    return found;
}

/* Reads `count` numbers with commas between; false for "none", "nan" and what is odd. */
static bool read_numbers(parser *self, const char *text, int count, double *numbers)
{
    if (strcasecmp(text, "none") == 0)
        return false;
    bool finite = true;
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        finite &= isfinite(numbers[i]) != 0;
        const char *next = end + strspn(end, " \t");
        if (end == text || *next != (i + 1 < count ? ',' : 0)) {
            self->odd = true;
            return false;
        }
        text = next + 1;
    }
    return finite;
}

typedef struct space {
    int dimension; /* 0 if there is none; a fourth is time */
    double sign[3];
    ashlar_space kind;
} space;

static space find_space(parser *self)
{
    static const struct {
        const char *names[4];
        space meaning;
    } spaces[] = {
        {{"ras", "right-anterior-superior", "rast", "right-anterior-superior-time"},
         {3, {1, 1, 1}, ASHLAR_SPACE_RAS}},
        {{"las", "left-anterior-superior", "last", "left-anterior-superior-time"},
         {3, {-1, 1, 1}, ASHLAR_SPACE_RAS}},
        {{"lps", "left-posterior-superior", "lpst", "left-posterior-superior-time"},
         {3, {-1, -1, 1}, ASHLAR_SPACE_RAS}},
        {{"scanner-xyz", "3d-right-handed", "scanner-xyz-time", "3d-right-handed-time"},
         {3, {1, 1, 1}, ASHLAR_SPACE_PLAIN}},
        {{"3d-left-handed", "3d-left-handed", "3d-left-handed-time", "3d-left-handed-time"},
         {3, {1, 1, 1}, ASHLAR_SPACE_PLAIN}},
    };
    const char *name = ashf_nrrd_find(self->header, "space");
    for (size_t i = 0; name && i < 4 * ASHF_COUNT(spaces); i++) {
        if (ashf_nrrd_is(name, spaces[i / 4].names[i % 4])) {
            space found = spaces[i / 4].meaning;
            found.dimension += i % 4 >= 2;
            return found;
        }
    }
    /* With no space named, the vectors show how many axes it has. */
    const char *steps = ashf_nrrd_find(self->header, "spacedirections");
    space found = {0, {1, 1, 1}, ASHLAR_SPACE_PLAIN};
    for (steps = steps ? strchr(steps, '(') : NULL; steps && *steps && *steps != ')'; steps++)
        found.dimension += (*steps == '(' || *steps == ',') && found.dimension < 5;
    self->odd |= name || found.dimension > 4;
    return found.dimension > 4 ? (space){0} : found;
}

static void read_space(parser *self, int rank, ashlar_geometry *geometry)
{
    space world = find_space(self);
    if (!world.dimension)
        return;
    words steps = find_words(self, "spacedirections", rank);
    words units = find_words(self, "spaceunits", world.dimension);
    words start = find_words(self, "spaceorigin", 1);
    double origin[4] = {0};
    if (start.count && !read_numbers(self, start.text[0], world.dimension, origin))
        memset(origin, 0, sizeof origin);
    for (int i = 0, spatial = 0; i < steps.count; i++) {
        ashlar_axis *axis = &geometry->axes[i];
        double step[4] = {0};
        if (!read_numbers(self, steps.text[i], world.dimension, step))
            continue;
        self->odd |= axis->spacing != 0;
        for (int j = 0; j < 3; j++)
            step[j] *= world.sign[j];
        *axis = (ashlar_axis){0};
        ashf_set_step(axis, step);
        bool in_space = ashf_has_direction(axis);
        if (in_space && spatial < 3)
            axis->name[0] = (char)('x' + spatial++);
        if (in_space)
            geometry->space = world.kind;
        else if (step[3] > 0)
            *axis = (ashlar_axis){"t", .spacing = step[3], .offset = origin[3]};
        if (units.count)
            ashf_set_unit(axis, units.text[in_space ? 0 : world.dimension - 1]);
    }
    for (int j = 0; j < 3 && geometry->space != ASHLAR_SPACE_NONE; j++)
        geometry->origin[j] = origin[j] != 0 ? origin[j] * world.sign[j] : 0;
}

static void read_spacings(parser *self, int rank, ashlar_geometry *geometry)
{
    words spacings = find_words(self, "spacings", rank);
    words starts = find_words(self, "axismins", rank);
    words units = find_words(self, "units", rank);
    words centres =
        find_words(self, ashf_nrrd_find(self->header, "centers") ? "centers" : "centerings", rank);
    for (int i = 0; i < rank; i++) {
        ashlar_axis *axis = &geometry->axes[i];
        double spacing = 0;
        double start = 0;
        if (units.count)
            ashf_set_unit(axis, units.text[i]);
        if (!spacings.count || !read_numbers(self, spacings.text[i], 1, &spacing))
            continue;
        axis->spacing = fabs(spacing);
        bool on_nodes = centres.count && ashf_nrrd_is(centres.text[i], "node");
        if (spacing > 0 && starts.count && read_numbers(self, starts.text[i], 1, &start))
            axis->offset = on_nodes ? start : start + spacing / 2;
        axis->offset = isfinite(axis->offset) ? axis->offset : 0;
    }
}

bool ashf_nrrd_get_geometry(const ashf_nrrd_header *header, int rank, ashlar_geometry *geometry)
{
    parser self = {header};
    read_spacings(&self, rank, geometry);
    read_space(&self, rank, geometry);
    words names = find_words(&self, "kinds", rank);
    for (int i = 0; i < names.count; i++)
        if (ashf_nrrd_is(names.text[i], "time"))
            geometry->axes[i].name[0] = 't';
    names = find_words(&self, "labels", rank);
    for (int i = 0; i < names.count; i++)
        if (names.text[i][0] && strlen(names.text[i]) < sizeof geometry->axes[i].name)
            memcpy(geometry->axes[i].name, names.text[i], strlen(names.text[i]) + 1);
    return !self.odd;
}

/* Readers disagree on escapes and on all but ASCII, so text that needs either is left out. */
static void print_string(FILE *text, const char *string)
{
    for (const char *at = string; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            string = "";
    fprintf(text, " \"%s\"", string);
}

static void print_vector(FILE *text, const double *vector, double factor)
{
    fprintf(text, " (%.17g,%.17g,%.17g)", vector[0] * factor, vector[1] * factor,
            vector[2] * factor);
}

static void print_space(FILE *text, const ashlar_geometry *geometry, int rank)
{
    const ashlar_axis *first = NULL;
    fprintf(text, "%s\nspace directions:",
            geometry->space == ASHLAR_SPACE_RAS ? "space: right-anterior-superior"
                                                : "space dimension: 3");
    for (const ashlar_axis *axis = geometry->axes; axis < geometry->axes + rank; axis++) {
        first = first || !ashf_has_direction(axis) ? first : axis;
        if (ashf_has_direction(axis))
            print_vector(text, axis->direction, axis->spacing != 0 ? axis->spacing : 1);
        else
            fputs(" none", text);
    }
    fputs("\nspace origin:", text);
    print_vector(text, geometry->origin, 1);
    fputs("\nkinds:", text);
    for (const ashlar_axis *axis = geometry->axes; axis < geometry->axes + rank; axis++)
        fputs(ashf_has_direction(axis) ? " domain" : " list", text);
    if (first && first->unit[0])
        fputs("\nspace units:", text);
    for (int i = 0; first && first->unit[0] && i < 3; i++)
        print_string(text, ashf_unit_symbol(first->unit));
    fputc('\n', text);
}

/* What NRRD holds for each axis that has no direction; the others have none of it. */
static void print_spacings(FILE *text, const ashlar_axis *axes, int rank)
{
    bool spaced = false;
    bool offset = false;
    bool measured = false;
    for (int i = 0; i < rank; i++) {
        spaced |= axes[i].spacing != 0;
        offset |= axes[i].spacing != 0 && axes[i].offset != 0;
        measured |= axes[i].unit[0] != 0;
    }
    for (int i = 0; spaced && i < rank; i++)
        fprintf(text, "%s %.17g",
                i ? "" : "spacings:", axes[i].spacing != 0 ? axes[i].spacing : NAN);
    for (int i = 0; offset && i < rank; i++)
        fprintf(text, "%s %.17g",
                i ? "" : "\naxis mins:", axes[i].spacing != 0 ? axes[i].offset : NAN);
    for (int i = 0; offset && i < rank; i++)
        fputs(i ? " node" : "\ncenterings: node", text);
    fputs(spaced ? "\n" : "", text);
    fputs(measured ? "units:" : "", text);
    for (int i = 0; measured && i < rank; i++)
        print_string(text, ashf_unit_symbol(axes[i].unit));
    fputs(measured ? "\n" : "", text);
}

void ashf_nrrd_print_geometry(FILE *text, const ashlar_geometry *geometry, int rank)
{
    ashlar_axis rest[ASHLAR_MAX_RANK] = {0};
    bool oriented = geometry->space != ASHLAR_SPACE_NONE;
    bool named = false;
    for (int i = 0; i < rank; i++) {
        if (!oriented || !ashf_has_direction(&geometry->axes[i]))
            rest[i] = geometry->axes[i];
        named |= geometry->axes[i].name[0] != 0;
    }
    if (oriented)
        print_space(text, geometry, rank);
    print_spacings(text, rest, rank);
    fputs(named ? "labels:" : "", text);
    for (int i = 0; named && i < rank; i++)
        print_string(text, geometry->axes[i].name);
    fputs(named ? "\n" : "", text);
}
