/* A Zarr array's geometry: its own attribute, or what an OME-Zarr group says of its level. */
#include "lib/formats/zarr/shared.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How far above a level its group is looked for. */
#define MAX_LEVEL_DEPTH 3

/* Applies a list of transformations. Others than these three leave the geometry unknown. */
static bool transform(json_object *list, int rank, ashlar_geometry *geometry)
{
    for (size_t i = 0; i < ashf_json_length(list); i++) {
        json_object *step = ashf_json_at(list, i);
        bool scales = ashf_json_is(step, "type", "scale");
        json_object *numbers = ashf_json_get(step, scales ? "scale" : "translation");
        if (ashf_json_is(step, "type", "identity"))
            continue;
        if (ashf_json_length(numbers) != (size_t)rank)
            return false;
        for (int place = 0; place < rank; place++) {
            ashlar_axis *axis = &geometry->axes[place];
            double number = ashf_json_number(ashf_json_at(numbers, (size_t)place));
            axis->spacing *= scales ? number : 1;
            axis->offset = scales ? axis->offset * number : axis->offset + number;
        }
    }
    return true;
}

static void read_level(json_object *image, json_object *level, int rank, ashlar_geometry *geometry)
{
    json_object *own = ashf_json_get(level, "coordinateTransformations");
    for (int place = 0; place < rank; place++)
        geometry->axes[place].spacing = 1;
    bool known = ashf_json_length(own) && transform(own, rank, geometry) &&
                 transform(ashf_json_get(image, "coordinateTransformations"), rank, geometry);
    json_object *axes = ashf_json_get(image, "axes");
    for (int place = 0; place < rank; place++) {
        ashlar_axis *axis = &geometry->axes[place];
        if (!known || !(axis->spacing > 0) || !isfinite(axis->spacing + axis->offset))
            axis->spacing = axis->offset = 0;
        if (ashf_json_length(axes) != (size_t)rank)
            continue;
        /* Version 0.3 lists only names. */
        json_object *item = ashf_json_at(axes, (size_t)place);
        json_object *name = ashf_json_get(item, "name");
        ashf_name_axis(axis, ashf_json_text(name ? name : item));
        ashf_set_unit(axis, ashf_json_text(ashf_json_get(item, "unit")));
    }
}

static bool find_level(json_object *attributes, const char *name, int rank,
                       ashlar_geometry *geometry)
{
    /* Version 0.5 moved everything under one key. */
    json_object *ome = ashf_json_get(attributes, "ome");
    json_object *images = ashf_json_get(ome ? ome : attributes, "multiscales");
    for (size_t i = 0; i < ashf_json_length(images); i++) {
        json_object *image = ashf_json_at(images, i);
        json_object *levels = ashf_json_get(image, "datasets");
        for (size_t level = 0; level < ashf_json_length(levels); level++)
            if (ashf_json_is(ashf_json_at(levels, level), "path", name)) {
                read_level(image, ashf_json_at(levels, level), rank, geometry);
                return true;
            }
    }
    return false;
}

ashlar_status ashf_zarr_ome_geometry(const char *folder, int rank, ashlar_geometry *geometry,
                                     bool *found)
{
    char path[PATH_MAX];
    char above[PATH_MAX];
    *found = false;
    if (!realpath(folder, path))
        return ASHLAR_OK;
    memcpy(above, path, strlen(path) + 1);
    for (int depth = 0; !*found && depth < MAX_LEVEL_DEPTH; depth++) {
        char *slash = strrchr(above, '/');
        if (!slash || slash == above)
            break;
        *slash = 0;
        zarr_node group;
        ashlar_status status = ashf_zarr_node_open(above, &group);
        *found = find_level(group.attributes, path + (slash - above) + 1, rank, geometry);
        ashf_zarr_node_close(&group);
        /* A group that cannot be read does not keep the cells from being read. */
        if (status == ASHLAR_ERROR_MEMORY)
            return status;
    }
    return ASHLAR_OK;
}

ashlar_status ashf_zarr_read_geometry(const char *folder, const zarr_node *node, int rank,
                                      ashlar_geometry *geometry)
{
    bool is_level;
    if (ashf_json_geometry(ashf_json_get(node->attributes, ASHF_GEOMETRY_KEY), rank, geometry))
        return ASHLAR_OK;
    ASHF_TRY(ashf_zarr_ome_geometry(folder, rank, geometry, &is_level));
    json_object *names = node->version == 3 ? ashf_json_get(node->document, "dimension_names")
                                            : ashf_json_get(node->attributes, ZARR_XARRAY_NAMES);
    for (int place = 0; ashf_json_length(names) == (size_t)rank && place < rank; place++)
        if (!geometry->axes[place].name[0])
            ashf_name_axis(&geometry->axes[place],
                           ashf_json_text(ashf_json_at(names, (size_t)place)));
    return ASHLAR_OK;
}

static const char *type_of(const ashlar_axis *axis)
{
    if (strlen(axis->name) != 1)
        return "";
    return *axis->name == 't'           ? "time"
           : *axis->name == 'c'         ? "channel"
           : strchr("xyz", *axis->name) ? "space"
                                        : "";
}

/* OME-Zarr wants time, then channels, then two or three axes of space, each named once. */
static bool suits_ome(const ashlar_geometry *geometry, int rank)
{
    int place = 0;
    place += strcmp(type_of(&geometry->axes[place]), "time") == 0;
    place += strcmp(type_of(&geometry->axes[place]), "channel") == 0;
    if (rank - place < 2 || rank - place > 3)
        return false;
    for (int i = place; i < rank; i++) {
        const ashlar_axis *axis = &geometry->axes[i];
        if (strcmp(type_of(axis), "space") != 0 || axis->spacing == 0)
            return false;
        for (int earlier = place; earlier < i; earlier++)
            if (*geometry->axes[earlier].name == *axis->name)
                return false;
    }
    return true;
}

void ashf_zarr_print_ome(FILE *out, const ashlar_geometry *geometry, int rank, const char *name)
{
    ashlar_geometry plain = *geometry;
    ashf_drop_orientation(&plain, rank);
    if (!suits_ome(&plain, rank))
        return;
    fputs("\"ome\": {\"version\": \"0.5\", \"multiscales\": [{\"axes\": [", out);
    for (int place = 0; place < rank; place++) {
        const ashlar_axis *axis = &plain.axes[place];
        fprintf(out, "%s{\"name\": \"%s\", \"type\": \"%s\"", place ? ", " : "", axis->name,
                type_of(axis));
        if (axis->unit[0]) {
            fputs(", \"unit\": ", out);
            ashf_json_print_text(out, axis->unit);
        }
        fputc('}', out);
    }
    fputs("], \"datasets\": [{\"path\": ", out);
    ashf_json_print_text(out, name);
    fputs(", \"coordinateTransformations\": [{\"type\": \"scale\", \"scale\": [", out);
    for (int place = 0; place < rank; place++) {
        double spacing = plain.axes[place].spacing;
        fprintf(out, "%s%s", place ? ", " : "", ashf_digits_of(spacing != 0 ? spacing : 1).text);
    }
    fputs("]}, {\"type\": \"translation\", \"translation\": [", out);
    for (int place = 0; place < rank; place++)
        fprintf(out, "%s%s", place ? ", " : "", ashf_digits_of(plain.axes[place].offset).text);
    fputs("]}]}]}]}", out);
}
