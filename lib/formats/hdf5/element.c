/* HDF5's types and ours, both ways, as h5py pairs them with NumPy's. */
#include "lib/formats/hdf5/shared.h"

#include <stdlib.h>
#include <string.h>

static hid_t make_number(ashlar_type_kind kind, size_t bytes)
{
    if (kind == ASHLAR_KIND_FLOAT && bytes > 2)
        return H5Tcopy(bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE);
    if (kind == ASHLAR_KIND_FLOAT) {
        hid_t half = H5Tcopy(H5T_NATIVE_FLOAT);
        if (H5Tset_fields(half, 15, 10, 5, 0, 10) >= 0 && H5Tset_size(half, 2) >= 0 &&
            H5Tset_ebias(half, 15) >= 0)
            return half;
        ashf_hdf5_close(half);
        return H5I_INVALID_HID;
    }
    hid_t number = H5Tcopy(bytes == 1   ? H5T_NATIVE_INT8
                           : bytes == 2 ? H5T_NATIVE_INT16
                           : bytes == 4 ? H5T_NATIVE_INT32
                                        : H5T_NATIVE_INT64);
    if (kind == ASHLAR_KIND_UNSIGNED)
        H5Tset_sign(number, H5T_SGN_NONE);
    return number;
}

static hid_t make_complex(size_t part_bytes)
{
    hid_t part = make_number(ASHLAR_KIND_FLOAT, part_bytes);
    hid_t pair = H5Tcreate(H5T_COMPOUND, 2 * part_bytes);
    if (H5Tinsert(pair, "r", 0, part) < 0 || H5Tinsert(pair, "i", part_bytes, part) < 0) {
        ashf_hdf5_close(pair);
        pair = H5I_INVALID_HID;
    }
    ashf_hdf5_close(part);
    return pair;
}

static bool member_is(hid_t type, unsigned member, const char *wanted)
{
    char *name = H5Tget_member_name(type, member);
    bool same = name && strcmp(name, wanted) == 0;
    H5free_memory(name);
    return same;
}

/* The size of a float of ours that holds it exactly, or 0. */
static size_t float_bytes(hid_t stored)
{
    size_t sign, exponent_place, exponent_bits, fraction_place, fraction_bits;
    if (H5Tget_class(stored) != H5T_FLOAT ||
        H5Tget_fields(stored, &sign, &exponent_place, &exponent_bits, &fraction_place,
                      &fraction_bits) < 0)
        return 0;
    if (exponent_bits == 5 && fraction_bits == 10 && H5Tget_ebias(stored) == 15)
        return 2;
    if (exponent_bits <= 8 && fraction_bits <= 23)
        return 4;
    return exponent_bits <= 11 && fraction_bits <= 52 ? 8 : 0;
}

/* The size of each part, if it is a pair of like floats named "r" and "i"; else 0. */
static size_t complex_part_bytes(hid_t stored)
{
    if (H5Tget_nmembers(stored) != 2 || !member_is(stored, 0, "r") || !member_is(stored, 1, "i"))
        return 0;
    hid_t real = H5Tget_member_type(stored, 0);
    hid_t imaginary = H5Tget_member_type(stored, 1);
    size_t bytes = H5Tequal(real, imaginary) > 0 ? float_bytes(real) : 0;
    ashf_hdf5_close(real);
    ashf_hdf5_close(imaginary);
    return bytes > 2 ? bytes : 0;
}

static bool is_bool(hid_t stored)
{
    int8_t no = -1;
    int8_t yes = -1;
    return H5Tget_size(stored) == 1 && H5Tget_nmembers(stored) == 2 &&
           H5Tenum_valueof(stored, "FALSE", &no) >= 0 &&
           H5Tenum_valueof(stored, "TRUE", &yes) >= 0 && no == 0 && yes == 1;
}

static ashlar_status refuse_type(const char *what)
{
    return ASHF_BAD_FILE("it holds %s, for which OpenCL has no type", what);
}

static ashlar_status read_type(hid_t stored, int depth, ashlar_field *field, hid_t *memory);

static ashlar_status read_member(hid_t stored, unsigned member, int depth, ashf_record *record,
                                 hid_t memory)
{
    char *name = H5Tget_member_name(stored, member);
    if (!name)
        return ashf_hdf5_fail("read its type");
    hid_t type = H5Tget_member_type(stored, member);
    hid_t own = H5I_INVALID_HID;
    ashlar_field field = {name, NULL, H5Tget_member_offset(stored, member)};
    ashlar_status status = read_type(type, depth, &field, &own);
    if (status == ASHLAR_OK && H5Tinsert(memory, name, field.offset_bytes, own) < 0)
        status = ashf_hdf5_fail("lay it out");
    if (status == ASHLAR_OK)
        status = ashf_record_add(record, &field);
    else
        ashlar_type_release(field.type);
    status = ashf_say_where(status, "the field '%.80s'", name);
    ashf_hdf5_close(own);
    ashf_hdf5_close(type);
    H5free_memory(name);
    return status;
}

static ashlar_status read_compound(hid_t stored, int depth, ashlar_field *field, hid_t *memory)
{
    size_t bytes = complex_part_bytes(stored);
    if (bytes) {
        field->type = ashf_scalar_type(ASHLAR_KIND_COMPLEX, 2 * bytes);
        *memory = make_complex(bytes);
        return ASHLAR_OK;
    }
    if (depth == ASHF_MAX_NESTING)
        return ASHF_BAD_FILE("its type nests structs more than %d deep", ASHF_MAX_NESTING);
    ashf_record *record = calloc(1, sizeof *record);
    if (!record)
        return ASHF_NO_MEMORY();
    *memory = H5Tcreate(H5T_COMPOUND, H5Tget_size(stored));
    ashlar_status status = ASHLAR_OK;
    for (int i = 0; status == ASHLAR_OK && i < H5Tget_nmembers(stored); i++)
        status = read_member(stored, (unsigned)i, depth + 1, record, *memory);
    return ashf_record_finish(record, status, H5Tget_size(stored), &field->type);
}

static ashlar_status read_array(hid_t stored, int depth, ashlar_field *field, hid_t *memory)
{
    hsize_t extent[H5S_MAX_RANK];
    int rank = H5Tget_array_ndims(stored);
    if (rank < 1 || rank > H5S_MAX_RANK || H5Tget_array_dims2(stored, extent) < 0)
        return ashf_hdf5_fail("read its type");
    for (int axis = 0; axis < rank; axis++)
        ASHF_TRY(ashf_field_add_axis(field, extent[axis]));
    hid_t item = H5Tget_super(stored);
    hid_t own = H5I_INVALID_HID;
    ashlar_status status = read_type(item, depth, field, &own);
    if (status == ASHLAR_OK)
        *memory = H5Tarray_create2(own, (unsigned)rank, extent);
    ashf_hdf5_close(own);
    ashf_hdf5_close(item);
    return status;
}

static ashlar_status read_integer(hid_t stored, ashlar_field *field, hid_t *memory)
{
    H5T_class_t class = H5Tget_class(stored);
    size_t bytes = 1;
    while (bytes < H5Tget_size(stored) && bytes <= 8)
        bytes *= 2;
    if (bytes > 8)
        return refuse_type("integers of more than 8 bytes");
    bool is_signed = class != H5T_BITFIELD && H5Tget_sign(stored) == H5T_SGN_2;
    ashlar_type_kind kind = is_signed ? ASHLAR_KIND_SIGNED : ASHLAR_KIND_UNSIGNED;
    field->type =
        ashf_scalar_type(class == H5T_ENUM && is_bool(stored) ? ASHLAR_KIND_BOOL : kind, bytes);
    /* An enum becomes a plain integer, which keeps the values that have no name. */
    *memory = class == H5T_BITFIELD ? H5Tget_native_type(stored, H5T_DIR_ASCEND)
                                    : make_number(kind, bytes);
    return ASHLAR_OK;
}

static ashlar_status read_type(hid_t stored, int depth, ashlar_field *field, hid_t *memory)
{
    H5T_class_t class = H5Tget_class(stored);
    if (class == H5T_COMPOUND)
        return read_compound(stored, depth, field, memory);
    if (class == H5T_ARRAY)
        return read_array(stored, depth, field, memory);
    if (class == H5T_INTEGER || class == H5T_ENUM || class == H5T_BITFIELD)
        return read_integer(stored, field, memory);
    if (class == H5T_FLOAT) {
        size_t bytes = float_bytes(stored);
        field->type = ashf_scalar_type(ASHLAR_KIND_FLOAT, bytes);
        *memory = make_number(ASHLAR_KIND_FLOAT, bytes);
        return bytes ? ASHLAR_OK : refuse_type("floats of more than 8 bytes");
    }
    if (class == H5T_VLEN || (class == H5T_STRING && H5Tis_variable_str(stored) != 0))
        return refuse_type("text or lists of varying length");
    if (class != H5T_STRING && class != H5T_OPAQUE)
        return refuse_type(class == H5T_REFERENCE ? "references" : "an unknown kind of value");
    if (depth == 0)
        return refuse_type("text or opaque bytes");
    field->type = ashlar_type_named("u8");
    *memory = H5Tcopy(stored);
    /* As h5py reads it. */
    if (class == H5T_STRING)
        H5Tset_strpad(*memory, H5T_STR_NULLPAD);
    return H5Tget_size(stored) == 1 ? ASHLAR_OK : ashf_field_add_axis(field, H5Tget_size(stored));
}

ashlar_status ashf_hdf5_read_type(hid_t stored, ashlar_field *field, hid_t *memory)
{
    *memory = H5I_INVALID_HID;
    ASHF_TRY(read_type(stored, 0, field, memory));
    if (H5Tget_size(*memory) != ashf_field_items(field) * ashf_type_info(field->type).size_bytes)
        return ashf_hdf5_fail("read its type");
    return ASHLAR_OK;
}

static hid_t make_type(const ashlar_type *type);

/* A vector is one more axis, with the room that it takes in memory. */
static hid_t make_member(const ashlar_field *field)
{
    ashlar_type_info info = ashf_type_info(field->type);
    hsize_t extent[ASHLAR_MAX_FIELD_RANK + 1];
    unsigned rank = 0;
    for (; rank < (unsigned)ashf_field_rank(field); rank++)
        extent[rank] = field->extent[rank];
    bool is_vector = info.components > 1 && info.kind != ASHLAR_KIND_COMPLEX;
    if (is_vector) {
        extent[rank] = rank ? info.size_bytes / info.component_bytes : (hsize_t)info.components;
        rank++;
    }
    hid_t item = is_vector ? make_number(info.kind, info.component_bytes) : make_type(field->type);
    if (!rank)
        return item;
    hid_t array = H5Tarray_create2(item, rank, extent);
    ashf_hdf5_close(item);
    return array;
}

static hid_t make_type(const ashlar_type *type)
{
    ashlar_type_info info = ashf_type_info(type);
    if (info.kind == ASHLAR_KIND_COMPLEX)
        return make_complex(info.component_bytes);
    if (info.kind != ASHLAR_KIND_BOOL && info.kind != ASHLAR_KIND_STRUCT)
        return make_number(info.kind, info.size_bytes);
    bool is_struct = info.kind == ASHLAR_KIND_STRUCT;
    hid_t made =
        is_struct ? H5Tcreate(H5T_COMPOUND, info.size_bytes) : H5Tenum_create(H5T_NATIVE_INT8);
    bool sound = is_struct || (H5Tenum_insert(made, "FALSE", &(int8_t){0}) >= 0 &&
                               H5Tenum_insert(made, "TRUE", &(int8_t){1}) >= 0);
    for (size_t i = 0; sound && i < info.field_count; i++) {
        hid_t member = make_member(&info.fields[i]);
        sound = H5Tinsert(made, info.fields[i].name, info.fields[i].offset_bytes, member) >= 0;
        ashf_hdf5_close(member);
    }
    if (sound)
        return made;
    ashf_hdf5_close(made);
    return H5I_INVALID_HID;
}

ashlar_status ashf_hdf5_make_type(const ashlar_type *type, hid_t *made)
{
    *made = make_type(type);
    return *made < 0 ? ashf_hdf5_fail("describe its type") : ASHLAR_OK;
}
