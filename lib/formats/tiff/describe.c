/* How an output is cut into pages, and the description by which readers put them together.
 *
 * tifffile's description holds any shape, but only ImageJ's and OME's tell other programs a
 * spacing, so one of those is chosen where there is a spacing and it fits.
 */
#include "lib/formats/tiff/shared.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An output as a microscope's stack. */
typedef struct stack {
    char letters[4]; /* of the axes that count planes, slowest first: 'z', 'c' or 't' */
    const ashlar_axis *z, *t, *y, *x;
    int64_t slices, channels, frames;
} stack;

static const char *const ome_types[][2] = {
    {"u8", "uint8"},   {"i8", "int8"},     {"u16", "uint16"},         {"i16", "int16"},
    {"u32", "uint32"}, {"i32", "int32"},   {"f32", "float"},          {"f64", "double"},
    {"bool", "bit"},   {"c64", "complex"}, {"c128", "double-complex"}};

static const char *const ome_units[][2] = {
    {"meter", "m"},       {"centimeter", "cm"}, {"millimeter", "mm"},   {"micrometer", "&#181;m"},
    {"nanometer", "nm"},  {"picometer", "pm"},  {"angstrom", "&#197;"}, {"inch", "in"},
    {"kilometer", "km"},  {"second", "s"},      {"millisecond", "ms"},  {"microsecond", "&#181;s"},
    {"nanosecond", "ns"}, {"minute", "min"},    {"hour", "h"},          {"", "pixel"}};

#define LOOK_UP(table, key) look_up(table, ASHF_COUNT(table), key)

static const char *look_up(const char *const (*table)[2], size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(table[i][0], key) == 0)
            return table[i][1];
    return NULL;
}

/* OME-Zarr and xarray may spell a name out. */
static bool is_named(const ashlar_axis *axis, const char *letters)
{
    static const char *const words[][2] = {{"channel", "c"}, {"channels", "c"}, {"time", "t"}};
    const char *letter = LOOK_UP(words, axis->name);
    const char *name = letter ? letter : axis->name;
    return strlen(name) == 1 && strchr(letters, name[0]);
}

ashlar_status ashf_tiff_plan_pages(const ashf_output *output, tiff_plan *plan)
{
    ashlar_type_info info = ashf_type_info(output->type);
    const int64_t *extent = output->shape.extent;
    int rank = output->shape.rank;
    if (info.kind == ASHLAR_KIND_STRUCT)
        return ASHF_BAD_FILE("a TIFF cannot hold structs; write .h5, .zarr or .npy");
    if (ashf_product(rank, extent) == 0)
        return ASHF_BAD_FILE("a TIFF cannot hold an empty array; write .h5, .zarr or .npy");
    /* A short last axis is a pixel's samples, unless it is known to be something else. */
    const ashlar_axis *last = &output->geometry.axes[rank - 1];
    bool sampled = rank > 2 && extent[rank - 1] <= 4 && info.kind != ASHLAR_KIND_BOOL &&
                   (is_named(last, "cs") || (!last->name[0] && last->spacing == 0));
    *plan = (tiff_plan){.samples = sampled ? extent[--rank] : 1};
    plan->width = extent[--rank];
    plan->height = rank ? extent[--rank] : 1;
    plan->planes = ashf_product(rank, extent);
    plan->is_rgb = plan->samples >= 3 && info.kind == ASHLAR_KIND_UNSIGNED && info.size_bytes <= 2;
    if (plan->width > INT32_MAX || plan->height > INT32_MAX || plan->planes > TIFF_MAX_PAGES)
        return ASHF_BAD_FILE("it would have %" PRIu64 " pages of %" PRId64 "x%" PRId64 ", and the "
                             "limits are %d pages and %d cells a side; write .h5, .zarr or .npy",
                             plan->planes, plan->height, plan->width, TIFF_MAX_PAGES, INT32_MAX);
    return ASHLAR_OK;
}

static bool is_spatial(const ashlar_axis *axis)
{
    return !is_named(axis, "tcs") && ashf_unit_seconds(axis->unit) == 0;
}

/* Readers of these descriptions drop the axes of one cell, so a shape with such is none. */
static bool as_stack(const ashlar_geometry *geometry, const ashlar_shape *shape,
                     const tiff_plan *plan, stack *view)
{
    static const ashlar_axis unknown;
    int leading = shape->rank - 2 - (plan->samples > 1);
    if (leading < 0 || leading > 3 || shape->extent[leading + 1] != plan->width ||
        ashf_product(leading, shape->extent) != plan->planes)
        return false;
    const ashlar_axis *axes = geometry->axes;
    *view = (stack){"", &unknown, &unknown, &axes[leading], &axes[leading + 1], 1, 1, 1};
    for (int axis = leading; axis--;) {
        bool unnamed = !axes[axis].name[0] && !axes[axis].unit[0];
        char letter = (char)(is_named(&axes[axis], "cs") ? 'c'
                             : is_spatial(&axes[axis])   ? 'z'
                                                         : 't');
        if (unnamed && view->slices > 1)
            letter = view->frames > 1 ? 'c' : 't';
        int64_t *count = letter == 'z'   ? &view->slices
                         : letter == 'c' ? &view->channels
                                         : &view->frames;
        if (*count > 1 || shape->extent[axis] == 1)
            return false;
        *count = shape->extent[axis];
        view->letters[axis] = letter;
        view->z = letter == 'z' ? &axes[axis] : view->z;
        view->t = letter == 't' ? &axes[axis] : view->t;
    }
    return is_spatial(view->y) && is_spatial(view->x);
}

/* Whether a tag, which is a ratio of two integers, can say how many cells make a unit. */
static bool fits_resolution(double spacing)
{
    return spacing >= 1.0 / INT32_MAX && spacing <= INT32_MAX;
}

static bool suits_imagej(const stack *view, const tiff_plan *plan, const char *type)
{
    static const char *const orders[] = {"", "t", "z", "c", "tz", "tc", "zc", "tzc"};
    if ((view->y->spacing != 0 || view->x->spacing != 0) &&
        !(fits_resolution(view->y->spacing) && fits_resolution(view->x->spacing)))
        return false;
    bool ordered = false;
    for (size_t i = 0; i < ASHF_COUNT(orders); i++)
        ordered |= strcmp(view->letters, orders[i]) == 0;
    if (plan->samples > 1)
        return ordered && plan->samples == 3 && view->channels == 1 && strcmp(type, "u8") == 0;
    return ordered && (strcmp(type, "u8") == 0 || strcmp(type, "u16") == 0 ||
                       strcmp(type, "i16") == 0 || strcmp(type, "f32") == 0);
}

/* A unit that is not a plain word stays out, for it could start a line of its own. */
static void print_imagej_unit(FILE *out, const char *key, const char *unit)
{
    if (!unit[strspn(unit, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")])
        fprintf(out, "%s=%s\n", key, *unit ? ashf_unit_symbol(unit) : "pixel");
}

static void print_imagej_origin(FILE *out, const char *key, const ashlar_axis *axis)
{
    if (axis->offset != 0 && axis->spacing != 0)
        fprintf(out, "%s=%s\n", key, ashf_digits_of(-axis->offset / axis->spacing).text);
}

static void print_imagej(FILE *out, const stack *view, tiff_plan *plan)
{
    fprintf(out, "ImageJ=1.11a\nimages=%" PRIu64 "\n", plan->planes);
    if (view->channels > 1)
        fprintf(out, "channels=%" PRId64 "\nmode=grayscale\n", view->channels);
    if (view->slices > 1)
        fprintf(out, "slices=%" PRId64 "\n", view->slices);
    if (view->frames > 1)
        fprintf(out, "frames=%" PRId64 "\n", view->frames);
    if (strlen(view->letters) > 1)
        fputs("hyperstack=true\n", out);
    print_imagej_unit(out, "unit", view->x->unit);
    if (strcmp(view->y->unit, view->x->unit) != 0)
        print_imagej_unit(out, "yunit", view->y->unit);
    if (view->z->spacing != 0 && strcmp(view->z->unit, view->x->unit) != 0)
        print_imagej_unit(out, "zunit", view->z->unit);
    if (view->z->spacing != 0)
        fprintf(out, "spacing=%s\n", ashf_digits_of(view->z->spacing).text);
    if (view->t->spacing != 0 && view->t->unit[0]) {
        fprintf(out, "finterval=%s\n", ashf_digits_of(view->t->spacing).text);
        print_imagej_unit(out, "tunit", view->t->unit);
    }
    print_imagej_origin(out, "xorigin", view->x);
    print_imagej_origin(out, "yorigin", view->y);
    print_imagej_origin(out, "zorigin", view->z);
    if (view->y->spacing != 0 && view->x->spacing != 0) {
        plan->per_unit[0] = 1 / view->y->spacing;
        plan->per_unit[1] = 1 / view->x->spacing;
    }
}

static void print_ome_spacing(FILE *out, const ashf_output *output, const char *key,
                              const ashlar_axis *axis, bool in_time)
{
    const char *unit = LOOK_UP(ome_units, axis->unit);
    if (axis->spacing != 0 && !unit)
        ashf_warn(output,
                  "other programs will not see its spacing in '%s', a unit that Ashlar "
                  "does not write as OME",
                  axis->unit);
    if (axis->spacing != 0 && unit && in_time == (ashf_unit_seconds(axis->unit) != 0))
        fprintf(out, " %s=\"%s\" %sUnit=\"%s\"", key, ashf_digits_of(axis->spacing).text, key,
                unit);
}

static void print_ome(FILE *out, const ashf_output *output, const stack *view,
                      const tiff_plan *plan, const char *type)
{
    char order[4] = "";
    size_t used = 0;
    for (size_t i = strlen(view->letters); i--;)
        order[used++] = (char)(view->letters[i] - 'a' + 'A');
    for (const char *letter = "ZCT"; *letter; letter++)
        if (!strchr(order, *letter))
            order[used++] = *letter;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
            "<OME xmlns=\"http://www.openmicroscopy.org/Schemas/OME/2016-06\">"
            "<Image ID=\"Image:0\"><Pixels ID=\"Pixels:0\" DimensionOrder=\"XY%s\" Type=\"%s\" "
            "SizeX=\"%" PRId64 "\" SizeY=\"%" PRId64 "\" SizeZ=\"%" PRId64 "\" SizeC=\"%" PRId64
            "\" SizeT=\"%" PRId64 "\"%s",
            order, type, plan->width, plan->height, view->slices, view->channels * plan->samples,
            view->frames, plan->samples > 1 ? " Interleaved=\"true\"" : "");
    print_ome_spacing(out, output, "PhysicalSizeX", view->x, false);
    print_ome_spacing(out, output, "PhysicalSizeY", view->y, false);
    print_ome_spacing(out, output, "PhysicalSizeZ", view->z, false);
    print_ome_spacing(out, output, "TimeIncrement", view->t, true);
    fputc('>', out);
    for (int64_t channel = 0; channel < view->channels; channel++)
        fprintf(out, "<Channel ID=\"Channel:0:%" PRId64 "\" SamplesPerPixel=\"%" PRId64 "\"/>",
                channel, plan->samples);
    fprintf(out, "<TiffData IFD=\"0\" PlaneCount=\"%" PRIu64 "\"/></Pixels></Image></OME>",
            plan->planes);
}

/* The tags themselves know only inches and centimeters. */
static void resolve_in_centimeters(const ashlar_axis *y, tiff_plan *plan)
{
    for (int i = 0; i < 2; i++)
        if (!fits_resolution(100 * y[i].spacing * ashf_unit_meters(y[i].unit)))
            return;
    for (int i = 0; i < 2; i++)
        plan->per_unit[i] = 0.01 / (y[i].spacing * ashf_unit_meters(y[i].unit));
    plan->resolution_unit = RESUNIT_CENTIMETER;
}

static void print_description(FILE *out, const ashf_output *output, bool is_big, tiff_plan *plan)
{
    int rank = output->shape.rank;
    ashlar_geometry geometry = output->geometry;
    ashf_drop_orientation(&geometry, rank);
    bool spaced = false;
    for (int axis = 0; axis < rank; axis++)
        spaced |= geometry.axes[axis].spacing != 0;
    stack view;
    bool stacked = as_stack(&geometry, &output->shape, plan, &view);
    bool named_ome = ashf_ends_with(output->path.file, ".ome.tif") ||
                     ashf_ends_with(output->path.file, ".ome.tiff");
    const char *type = ashf_type_info(output->type).name;
    const char *ome_type = LOOK_UP(ome_types, type);
    plan->resolution_unit = RESUNIT_NONE;
    /* ImageJ itself reads no BigTIFF. */
    if (spaced && stacked && !named_ome && !is_big && suits_imagej(&view, plan, type)) {
        print_imagej(out, &view, plan);
        return;
    }
    int y = rank - 2 - (plan->samples > 1);
    if (y >= 0 && output->shape.extent[y + 1] == plan->width)
        resolve_in_centimeters(&geometry.axes[y], plan);
    if ((spaced || named_ome) && stacked && ome_type) {
        print_ome(out, output, &view, plan, ome_type);
        return;
    }
    if (named_ome)
        ashf_warn(output, "OME cannot describe this type, shape or order of axes, so it is a plain "
                          "TIFF");
    else if (spaced)
        ashf_warn(output, "neither ImageJ nor OME can describe this type, shape or order of axes, "
                          "so other programs will not see all of its spacing");
    fputs("{\"shape\": ", out);
    ashf_json_print_extents(out, rank, output->shape.extent);
    fputc('}', out);
}

ashlar_status ashf_tiff_plan_description(const ashf_output *output, bool is_big, tiff_plan *plan)
{
    size_t length = 0;
    FILE *out = open_memstream(&plan->description, &length);
    if (!out)
        return ASHF_NO_MEMORY();
    print_description(out, output, is_big, plan);
    return ashf_close_text(out, &plan->description);
}
