/* Opening NIfTI-1, NIfTI-2 and Analyze files, alone or in pairs. */
#include "lib/formats/encoded.h"
#include "lib/formats/nifti/header.h"
#include "lib/formats/plain.h"
#include "lib/formats/recognise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

typedef struct header_file {
    nifti_2_header fields;
    bool swapped;
    bool gzip;
    bool has_cells;
} header_file;

/* An Analyze header has other things where NIfTI has its orientation. Its scale is SPM's. */
static nifti_2_header widen_analyze(const nifti_1_header *one)
{
    nifti_2_header all = ashf_nifti_widen(one);
    nifti_2_header two = {.sizeof_hdr = all.sizeof_hdr,
                          .datatype = all.datatype,
                          .vox_offset = all.vox_offset,
                          .scl_slope = all.scl_slope,
                          .scl_inter = isfinite(all.scl_inter) ? all.scl_inter : 0};
    memcpy(two.dim, all.dim, sizeof two.dim);
    memcpy(two.pixdim, all.pixdim, sizeof two.pixdim);
    double stored_range = (double)one->glmax - one->glmin;
    if ((!isfinite(two.scl_slope) || two.scl_slope == 0) && stored_range != 0) {
        two.scl_slope = (all.cal_max - all.cal_min) / stored_range;
        two.scl_inter = all.cal_min - two.scl_slope * one->glmin;
    }
    return two;
}

static ashlar_status read_header(const char *path, header_file *header)
{
    union {
        nifti_1_header one;
        nifti_2_header two;
    } as;
    int descriptor = -1;
    uint64_t file_bytes = 0;
    ASHF_TRY(ashf_open_regular(path, &descriptor, &file_bytes));
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) {
        close(descriptor);
        return ASHF_NO_MEMORY();
    }
    memset(&as, 0, sizeof as);
    int bytes = gzread(file, &as, sizeof as);
    header->gzip = !gzdirect(file);
    gzclose(file);
    int32_t own_bytes = as.one.sizeof_hdr;
    header->swapped = own_bytes != sizeof as.one && own_bytes != sizeof as.two;
    if (header->swapped)
        ashf_swap_bytes(&own_bytes, 1, sizeof own_bytes);
    bool first = own_bytes == sizeof as.one;
    const char *magic = first ? as.one.magic : as.two.magic;
    bool nifti = memcmp(magic, first ? "n+1" : "n+2", 4) == 0;
    header->has_cells = nifti;
    nifti |= memcmp(magic, first ? "ni1" : "ni2", 4) == 0;
    if (bytes < own_bytes || (!first && (own_bytes != sizeof as.two || !nifti)) ||
        (!nifti && !ashf_ends_with(path, ".hdr") && !ashf_ends_with(path, ".hdr.gz")))
        return ASHF_BAD_FILE("its NIfTI header is truncated or damaged");
    if (header->swapped)
        swap_nifti_header(&as, first ? 1 : 2);
    header->fields = !first ? as.two : nifti ? ashf_nifti_widen(&as.one) : widen_analyze(&as.one);
    return ASHLAR_OK;
}

static ashlar_status interpret(const nifti_2_header *header, ashf_array *array)
{
    if (header->dim[0] < 1 || header->dim[0] > ASHF_NIFTI_AXES)
        return ASHF_BAD_FILE("its header claims %lld axes; NIfTI has 1 to %d",
                             (long long)header->dim[0], ASHF_NIFTI_AXES);
    if (header->vox_offset < 0 || header->vox_offset > (int64_t)ASHF_MAX_BYTES)
        return ASHF_BAD_FILE("its header's vox_offset is out of range");
    ashlar_store_params *cells = &array->cells;
    cells->column_major = true;
    cells->shape.rank = (int)header->dim[0];
    for (int axis = 0; axis < cells->shape.rank; axis++)
        cells->shape.extent[axis] = header->dim[axis + 1];
    ASHF_TRY(ashf_nifti_type(header->datatype, &cells->type));
    if (!ashf_type_info(cells->type).field_count && isfinite(header->scl_slope) &&
        header->scl_slope != 0 && (header->scl_slope != 1 || header->scl_inter != 0)) {
        if (!isfinite(header->scl_inter))
            return ASHF_BAD_FILE("its header has a slope, but an intercept of %g",
                                 header->scl_inter);
        array->slope = header->scl_slope;
        array->intercept = header->scl_inter;
    }
    ashf_nifti_get_geometry(header, &array->geometry);
    if (!(array->header = malloc(sizeof *header)))
        return ASHF_NO_MEMORY();
    memcpy(array->header, header, array->header_bytes = sizeof *header);
    return ASHLAR_OK;
}

static ashlar_status attach(ashf_array *array, const char *path, bool gzip, uint64_t offset_bytes,
                            bool swapped)
{
    if (gzip) {
        ashf_encoding encoding = {&ashf_gzip_decoder, .skip_bytes = offset_bytes,
                                  .swapped = swapped};
        ashlar_status status = ashf_encoding_add(&encoding, path, 0);
        if (status == ASHLAR_OK)
            status = ashf_open_encoded(array, &encoding);
        ashf_encoding_free(&encoding);
        return status;
    }
    int descriptor = -1;
    uint64_t file_bytes = 0;
    ASHF_TRY(ashf_open_regular(path, &descriptor, &file_bytes));
    ashlar_status status = ashf_open_plain(array, descriptor, offset_bytes, swapped);
    close(descriptor);
    return status;
}

ashlar_status ashf_nifti_open(const ashf_path *path, ashf_array *array)
{
    char sibling[PATH_MAX];
    const char *file = path->file;
    header_file header = {0};
    bool is_image = (ashf_ends_with(file, ".img") || ashf_ends_with(file, ".img.gz")) &&
                    ashf_find_sibling(file, ".hdr", sibling);
    ASHF_TRY(read_header(is_image ? sibling : file, &header));
    ASHF_TRY(interpret(&header.fields, array));
    int64_t offset_bytes = header.fields.vox_offset;
    if (header.has_cells && !is_image) {
        int64_t least_bytes = header.fields.sizeof_hdr + ASHF_NIFTI_EXTENSION_FLAG_BYTES;
        offset_bytes = offset_bytes > least_bytes ? offset_bytes : least_bytes;
        return attach(array, file, header.gzip, (uint64_t)offset_bytes, header.swapped);
    }
    if (!is_image && !ashf_find_sibling(file, ".img", sibling))
        return ASHF_BAD_FILE("it is a header alone, with no .img file beside it");
    file = is_image ? file : sibling;
    return attach(array, file, ashf_ends_with(file, ".gz"), (uint64_t)offset_bytes, header.swapped);
}
