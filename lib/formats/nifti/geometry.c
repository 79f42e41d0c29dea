/* Between a NIfTI header and a geometry. NIfTI's first three axes are space, and its fourth time.
 */
#include "lib/formats/nifti/header.h"

#include <math.h>
#include <string.h>

#define TIME_AXIS 3
#define RIGHT_ANGLE_COSINE 1e-5

typedef struct unit {
    int code;
    const char *name;
} unit;

static const unit lengths[3] = {{NIFTI_UNITS_METER, "meter"},
                                {NIFTI_UNITS_MM, "millimeter"},
                                {NIFTI_UNITS_MICRON, "micrometer"}};
static const unit times[3] = {{NIFTI_UNITS_SEC, "second"},
                              {NIFTI_UNITS_MSEC, "millisecond"},
                              {NIFTI_UNITS_USEC, "microsecond"}};

static const char *name_of(const unit *units, int code)
{
    for (int i = 0; i < 3; i++)
        if (units[i].code == code)
            return units[i].name;
    return "";
}

/* The sform before the qform, as nibabel has it. False if there is neither, or it is no map. */
static bool get_affine(const nifti_2_header *header, nifti_dmat44 *affine)
{
    if (header->sform_code > 0) {
        memcpy(affine->m[0], header->srow_x, sizeof affine->m[0]);
        memcpy(affine->m[1], header->srow_y, sizeof affine->m[1]);
        memcpy(affine->m[2], header->srow_z, sizeof affine->m[2]);
    } else if (header->qform_code > 0) {
        *affine = nifti_quatern_to_dmat44(header->quatern_b, header->quatern_c, header->quatern_d,
                                          header->qoffset_x, header->qoffset_y, header->qoffset_z,
                                          fabs(header->pixdim[1]), fabs(header->pixdim[2]),
                                          fabs(header->pixdim[3]), header->pixdim[0]);
    } else {
        return false;
    }
    double size = 0;
    for (int i = 0; i < 12; i++)
        size += fabs(affine->m[i / 4][i % 4]);
    return isfinite(size) && size > 0;
}

void ashf_nifti_get_geometry(const nifti_2_header *header, ashlar_geometry *geometry)
{
    nifti_dmat44 affine = {0};
    bool oriented = get_affine(header, &affine);
    bool any = oriented || header->xyzt_units;
    for (int i = 0; i < header->dim[0]; i++)
        any |= header->pixdim[i + 1] != 1 && header->pixdim[i + 1] != 0;
    for (int i = 0; any && i < header->dim[0]; i++) {
        ashlar_axis *axis = &geometry->axes[i];
        axis->spacing = isfinite(header->pixdim[i + 1]) ? fabs(header->pixdim[i + 1]) : 0;
        if (i < TIME_AXIS) {
            axis->name[0] = (char)('x' + i);
            ashf_set_unit(axis, name_of(lengths, XYZT_TO_SPACE(header->xyzt_units)));
        } else if (i == TIME_AXIS) {
            axis->name[0] = 't';
            axis->offset = isfinite(header->toffset) ? header->toffset : 0;
            ashf_set_unit(axis, name_of(times, XYZT_TO_TIME(header->xyzt_units)));
        }
        if (oriented && i < TIME_AXIS)
            ashf_set_step(axis, (double[]){affine.m[0][i], affine.m[1][i], affine.m[2][i]});
    }
    for (int i = 0; oriented && i < 3; i++)
        geometry->origin[i] = affine.m[i][3];
    geometry->space = oriented ? ASHLAR_SPACE_RAS : ASHLAR_SPACE_NONE;
}

/* The largest unit that is no larger than `size`, else the smallest. */
static const unit *nearest(const unit *units, double (*size_of)(const char *), double size)
{
    int i = 0;
    while (i < 2 && size_of(units[i].name) > size)
        i++;
    return &units[i];
}

static bool is_spatial(const ashlar_geometry *geometry, const ashlar_axis *axis)
{
    if (geometry->space != ASHLAR_SPACE_NONE)
        return ashf_has_direction(axis);
    return ashf_unit_meters(axis->unit) > 0 ||
           (axis->name[0] >= 'x' && axis->name[0] <= 'z' && !axis->name[1]);
}

/* Gives the spatial axes one of NIfTI's units, and returns its code. */
static int convert_lengths(ashlar_geometry *geometry, int count)
{
    const unit *chosen = NULL;
    for (ashlar_axis *axis = geometry->axes; axis < geometry->axes + count; axis++) {
        double meters = ashf_unit_meters(axis->unit);
        if (meters == 0)
            continue;
        bool first = !chosen;
        chosen = first ? nearest(lengths, ashf_unit_meters, meters) : chosen;
        double factor = meters / ashf_unit_meters(chosen->name);
        axis->spacing *= factor;
        axis->offset *= factor;
        for (int i = 0; first && i < 3; i++)
            geometry->origin[i] *= factor;
    }
    return chosen ? chosen->code : NIFTI_UNITS_UNKNOWN;
}

static int convert_time(ashlar_axis *axis)
{
    double seconds = ashf_unit_seconds(axis->unit);
    if (seconds == 0)
        return NIFTI_UNITS_UNKNOWN;
    const unit *chosen = nearest(times, ashf_unit_seconds, seconds);
    axis->spacing *= seconds / ashf_unit_seconds(chosen->name);
    axis->offset *= seconds / ashf_unit_seconds(chosen->name);
    return chosen->code;
}

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void cross(const double *a, const double *b, ashlar_axis *axis)
{
    double step[3];
    for (int i = 0; i < 3; i++)
        step[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    double spacing = axis->spacing;
    ashf_set_step(axis, step);
    axis->spacing = spacing;
}

/* An affine needs three directions, so those that are missing stand at right angles to the rest. */
static void complete_directions(ashlar_axis *axes)
{
    for (int i = 0; i < 3; i++) {
        const double *next = axes[(i + 1) % 3].direction;
        const double *last = axes[(i + 2) % 3].direction;
        if (!ashf_has_direction(&axes[i]))
            cross(next, last, &axes[i]);
        for (int other = 2; other >= 0 && !ashf_has_direction(&axes[i]); other--)
            cross((double[]){other == 0, other == 1, other == 2},
                  ashf_has_direction(&axes[(i + 2) % 3]) ? last : next, &axes[i]);
    }
}

static void set_affine(nifti_2_header *header, ashlar_geometry *geometry)
{
    ashlar_axis *axes = geometry->axes;
    nifti_dmat44 affine = {.m[3][3] = 1};
    bool square = true;
    complete_directions(axes);
    for (int i = 0; i < 3; i++) {
        for (int row = 0; row < 3; row++)
            affine.m[row][i] = axes[i].direction[row] * header->pixdim[i + 1];
        affine.m[i][3] = geometry->origin[i];
        square &= fabs(dot(axes[i].direction, axes[(i + 1) % 3].direction)) < RIGHT_ANGLE_COSINE;
    }
    header->sform_code = NIFTI_XFORM_ALIGNED_ANAT;
    memcpy(header->srow_x, affine.m[0], sizeof affine.m[0]);
    memcpy(header->srow_y, affine.m[1], sizeof affine.m[1]);
    memcpy(header->srow_z, affine.m[2], sizeof affine.m[2]);
    if (!square) /* a qform has no shear */
        return;
    double parts[4];
    nifti_dmat44_to_quatern(affine, &parts[0], &parts[1], &parts[2], NULL, NULL, NULL, NULL, NULL,
                            NULL, &parts[3]);
    header->qform_code = NIFTI_XFORM_ALIGNED_ANAT;
    header->quatern_b = parts[0];
    header->quatern_c = parts[1];
    header->quatern_d = parts[2];
    header->pixdim[0] = parts[3];
    header->qoffset_x = geometry->origin[0];
    header->qoffset_y = geometry->origin[1];
    header->qoffset_z = geometry->origin[2];
}

/* Only an affine holds offsets, so axes that have any are taken to run along x, y and z. */
static void orient_by_offsets(ashlar_geometry *geometry)
{
    for (int i = 0; i < 3; i++) {
        geometry->origin[i] = geometry->axes[i].offset;
        geometry->axes[i].direction[i] = 1;
        if (geometry->origin[i] != 0)
            geometry->space = ASHLAR_SPACE_PLAIN;
    }
}

const char *ashf_nifti_set_geometry(nifti_2_header *header, const ashlar_geometry *geometry,
                                    int rank)
{
    ashlar_geometry own = *geometry;
    bool fits = true;
    bool directed = false;
    for (int i = 0; i < rank; i++) {
        fits &= i < TIME_AXIS || !is_spatial(&own, &own.axes[i]);
        directed |= ashf_has_direction(&own.axes[i]);
    }
    if (!fits)
        return "NIfTI has space in its first three axes, so it gets no geometry";
    const char *lost = NULL;
    for (int i = 0; i < TIME_AXIS; i++) {
        ashlar_axis *axis = &own.axes[i];
        if (!is_spatial(&own, axis) && axis->unit[0] && axis->spacing != 0) {
            lost = "NIfTI has lengths along its first three axes, so a spacing in another unit is "
                   "left out";
            *axis = (ashlar_axis){0};
        }
    }
    header->xyzt_units = convert_lengths(&own, TIME_AXIS) | convert_time(&own.axes[TIME_AXIS]);
    header->toffset = own.axes[TIME_AXIS].offset;
    for (int i = 0; i < rank; i++)
        header->pixdim[i + 1] = own.axes[i].spacing != 0 ? own.axes[i].spacing : 1;
    if (own.space == ASHLAR_SPACE_NONE)
        orient_by_offsets(&own);
    else if (!directed)
        return "it has an origin but no directions, which NIfTI cannot hold";
    if (own.space != ASHLAR_SPACE_NONE)
        set_affine(header, &own);
    return lost;
}
