/* The table of the format Zarr. */
#include "lib/formats/zarr/shared.h"

#include <stdlib.h>
#include <string.h>

static ashlar_status open_node(const char *folder, const zarr_node *node, ashf_array *opened)
{
    zarr_array *array = NULL;
    ashlar_status status = ashf_zarr_array_open(folder, node, &array);
    zarr_header *header = status == ASHLAR_OK ? malloc(sizeof *header) : NULL;
    if (!header) {
        ashf_zarr_array_release(array);
        return status == ASHLAR_OK ? ASHF_NO_MEMORY() : status;
    }
    *header = ashf_zarr_header(folder);
    opened->header = header;
    opened->header_bytes = sizeof *header;
    ashlar_store_params *cells = &opened->cells;
    cells->type = array->element.type;
    array->element.type = NULL;
    cells->shape = array->shape;
    memcpy(cells->chunk, array->unit, sizeof cells->chunk);
    cells->column_major = array->column_major;
    cells->concurrent = true;
    cells->read = ashf_zarr_read;
    cells->release = ashf_zarr_array_release;
    cells->user = array;
    return ashf_zarr_read_geometry(folder, node, array->shape.rank, &opened->geometry);
}

static ashlar_status open_zarr(const ashf_path *path, ashf_array *array)
{
    char folder[PATH_MAX];
    zarr_node node = {0};
    ashlar_status status = ashf_zarr_find(path, folder, &node);
    if (status == ASHLAR_OK)
        status = open_node(folder, &node, array);
    ashf_zarr_node_close(&node);
    return status;
}

const ashf_format ashf_zarr = {
    .open = open_zarr,
    .list = ashf_zarr_list,
    .check = ashf_zarr_check,
    .create = ashf_zarr_create,
    .is_folder = true,
    .make_parents = ashf_zarr_make_parents,
};
