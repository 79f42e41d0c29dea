/* Making an array's image, and keeping it up to date. */
#include "lib/move/texture.h"

#include "lib/base/box.h"
#include "lib/base/number.h"
#include "lib/move/device_copy.h"
#include "lib/move/host_region.h"
#include "lib/move/staging.h"
#include "lib/pool/command.h"

/* Hardware interpolates integers only as fractions of their range. All zeros is no format. */
static cl_image_format format_of(const ashlar_type *type)
{
    static const cl_channel_order orders[17] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    static const cl_channel_type types[ASHLAR_KIND_STRUCT + 1][9] = {
        [ASHLAR_KIND_SIGNED] = {[1] = CL_SNORM_INT8, [2] = CL_SNORM_INT16},
        [ASHLAR_KIND_UNSIGNED] = {[1] = CL_UNORM_INT8, [2] = CL_UNORM_INT16},
        [ASHLAR_KIND_FLOAT] = {[2] = CL_HALF_FLOAT, [4] = CL_FLOAT},
        [ASHLAR_KIND_COMPLEX] = {[4] = CL_FLOAT},
    };
    if (type->field_count)
        return (cl_image_format){0};
    return (cl_image_format){orders[type->components], types[type->kind][type->component_bytes]};
}

static ashlar_status check_limits(const ash_store *store, bool *fits)
{
    static const cl_device_info limits[][3] = {
        {CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE2D_MAX_WIDTH},
        {CL_DEVICE_IMAGE3D_MAX_DEPTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_WIDTH}};
    const ash_device *device = store->shards->device;
    uint64_t bytes =
        ash_cell_count(store->shape.rank, store->shape.extent) * store->type->size_bytes;
    cl_bool supported = CL_FALSE;
    cl_int code = clGetDeviceInfo(device->info.cl_device, CL_DEVICE_IMAGE_SUPPORT, sizeof supported,
                                  &supported, NULL);
    *fits = supported && bytes <= device->info.max_alloc_bytes &&
            device->budget_bytes >= device->info.memory_bytes &&
            device->reserved_bytes + bytes <= device->budget_bytes;
    for (int axis = 0; *fits && code == CL_SUCCESS && axis < store->shape.rank; axis++) {
        size_t most = 0;
        code = clGetDeviceInfo(device->info.cl_device, limits[store->shape.rank - 2][axis],
                               sizeof most, &most, NULL);
        *fits = (uint64_t)store->shape.extent[axis] <= most && store->shape.extent[axis] > 1;
    }
    return ash_opencl(code, "clGetDeviceInfo");
}

ashlar_status ash_texture_create(ash_store *store)
{
    int rank = store->shape.rank;
    cl_image_format format = format_of(store->type);
    if (store->shard_count != 1 || store->detached || store->peers || store->shards->image ||
        rank < 2 || rank > 3 || !format.image_channel_order || !format.image_channel_data_type)
        return ASHLAR_OK;
    bool fits = false;
    ASH_TRY(check_limits(store, &fits));
    if (!fits)
        return ASHLAR_OK;
    const int64_t *extent = store->shape.extent;
    const cl_image_desc shape = {rank == 3 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                                 (size_t)extent[rank - 1], (size_t)extent[rank - 2],
                                 rank == 3 ? (size_t)extent[0] : 0};
    cl_int code = CL_SUCCESS;
    store->shards->image = clCreateImage(store->shards->device->info.cl_context, CL_MEM_READ_ONLY,
                                         &format, &shape, NULL, &code);
    store->shards->image_fresh = false;
    return code == CL_IMAGE_FORMAT_NOT_SUPPORTED ? ASHLAR_OK : ash_opencl(code, "clCreateImage");
}

/* An image is filled a slab of whole slices at a time, through a buffer of its own: PoCL 3.1
 * crashes on a copy from a sub-buffer to an image. */
typedef struct filler {
    ash_run *run;
    ash_place cells;
    ash_place scratch; /* where the cells are not packed */
    cl_mem buffer;
    const ashlar_block *from;
    size_t offset_bytes;
    size_t bytes;
    size_t origin[3];
    size_t region[3];
} filler;

static cl_int enqueue_to_buffer(const ash_slot *slot, void *user)
{
    const filler *f = user;
    return clEnqueueCopyBuffer(slot->queue, f->from->buffer, f->buffer, f->offset_bytes, 0,
                               f->bytes, slot->wait_count, slot->waits, slot->event);
}

static cl_int enqueue_to_image(const ash_slot *slot, void *user)
{
    const filler *f = user;
    return clEnqueueCopyBufferToImage(slot->queue, f->buffer, f->cells.shard->image, 0, f->origin,
                                      f->region, slot->wait_count, slot->waits, slot->event);
}

static ashlar_status copy_slab(filler *f, const ashlar_box *box, size_t slice_bytes)
{
    ash_shard *shard = f->cells.shard;
    ashlar_block *from = shard->segments[0];
    f->offset_bytes = (size_t)box->origin[0] * slice_bytes;
    f->bytes = (size_t)box->extent[0] * slice_bytes;
    if (f->scratch.store) {
        ash_place slab = ash_place_crop(&f->cells, box);
        ash_place room =
            ash_place_crop(&f->scratch, (ashlar_box[]){ash_box_whole(&slab.view.shape)});
        ASH_TRY(ash_device_copy(f->run, &room, &slab));
        from = room.shard->segments[0];
        f->offset_bytes = 0;
    }
    f->from = from;
    for (int axis = 0, rank = f->cells.view.shape.rank; axis < rank; axis++) {
        f->origin[rank - 1 - axis] = (size_t)box->origin[axis];
        f->region[rank - 1 - axis] = (size_t)box->extent[axis];
    }
    ash_command command = {.call = "copying to an image",
                           .device = shard->device,
                           .lane = ASH_LANE_MAIN,
                           .uses = &(ash_block_use){from, false},
                           .use_count = 1,
                           .enqueue = enqueue_to_buffer,
                           .user = f};
    ASH_TRY(ash_enqueue(f->run, &command, NULL));
    /* The image has no history of its own, so this counts as a write to the first segment. */
    command.uses = &(ash_block_use){shard->segments[0], true};
    command.enqueue = enqueue_to_image;
    return ash_enqueue(f->run, &command, NULL);
}

static ashlar_status fill(filler *f)
{
    ash_device *device = f->cells.shard->device;
    const ashlar_type *type = f->cells.store->type;
    ashlar_shape slab = f->cells.view.shape;
    ashlar_box box = ash_box_whole(&slab);
    int64_t slices = slab.extent[0];
    size_t slice_bytes = ash_cell_count(slab.rank - 1, slab.extent + 1) * type->size_bytes;
    uint64_t room = ash_scratch_available_bytes(device, 1) / slice_bytes;
    slab.extent[0] = (int64_t)ASH_MIN(ASH_MAX(room, 1), (uint64_t)slices);
    uint64_t first = 0;
    if (f->cells.shard->segment_count > 1 || !ash_place_is_packed(&f->cells, &first) || first)
        ASH_TRY(ash_scratch_create(device, type, &slab, &f->scratch));
    cl_int code = CL_SUCCESS;
    f->buffer = clCreateBuffer(device->info.cl_context, CL_MEM_READ_WRITE,
                               (size_t)slab.extent[0] * slice_bytes, NULL, &code);
    ASH_TRY(ash_opencl(code, "clCreateBuffer"));
    for (; box.origin[0] < slices; box.origin[0] += box.extent[0]) {
        box.extent[0] = ASH_MIN(slab.extent[0], slices - box.origin[0]);
        ASH_TRY(copy_slab(f, &box, slice_bytes));
    }
    return ASHLAR_OK;
}

ashlar_status ash_texture_refresh(ash_run *run, ash_store *store)
{
    if (store->shards->image_fresh)
        return ASHLAR_OK;
    ash_part whole = ash_part_whole(store);
    filler f = {run, ash_part_place(&whole, store->shards), .region = {1, 1, 1}};
    ashlar_status status = fill(&f);
    if (f.buffer)
        clReleaseMemObject(f.buffer);
    ash_scratch_release(&f.scratch);
    store->shards->image_fresh = status == ASHLAR_OK;
    return status;
}
