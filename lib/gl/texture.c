/* Textures: any array is copied, a slab at a time, to a linear buffer that OpenGL unpacks. */
#include "lib/gl/object.h"

#include "lib/base/number.h"

#include <inttypes.h>

#define SLAB_BYTES (UINT64_C(256) << 20)
#define SLABS_IN_BUDGET 8
#define MOST_COMPONENTS 4

/* Formats by their number of components. The first row that fits holds. */
static const struct format {
    ashlar_type_kind kind;
    size_t component_bytes;
    GLenum component;
    bool integer;
    GLint internal[MOST_COMPONENTS];
} formats[] = {
#define SIZED(bits) \
    { \
        GL_R##bits, GL_RG##bits, GL_RGB##bits, GL_RGBA##bits \
    }
    {ASHLAR_KIND_UNSIGNED, 1, GL_UNSIGNED_BYTE, false, SIZED(8)},
    {ASHLAR_KIND_UNSIGNED, 1, GL_UNSIGNED_BYTE, true, SIZED(8UI)},
    {ASHLAR_KIND_UNSIGNED, 2, GL_UNSIGNED_SHORT, false, SIZED(16)},
    {ASHLAR_KIND_UNSIGNED, 2, GL_UNSIGNED_SHORT, true, SIZED(16UI)},
    {ASHLAR_KIND_UNSIGNED, 4, GL_UNSIGNED_INT, true, SIZED(32UI)},
    {ASHLAR_KIND_SIGNED, 1, GL_BYTE, false, SIZED(8_SNORM)},
    {ASHLAR_KIND_SIGNED, 1, GL_BYTE, true, SIZED(8I)},
    {ASHLAR_KIND_SIGNED, 2, GL_SHORT, false, SIZED(16_SNORM)},
    {ASHLAR_KIND_SIGNED, 2, GL_SHORT, true, SIZED(16I)},
    {ASHLAR_KIND_SIGNED, 4, GL_INT, true, SIZED(32I)},
    {ASHLAR_KIND_BOOL, 1, GL_UNSIGNED_BYTE, true, SIZED(8UI)},
    {ASHLAR_KIND_FLOAT, 2, GL_HALF_FLOAT, false, SIZED(16F)},
    {ASHLAR_KIND_FLOAT, 4, GL_FLOAT, false, SIZED(32F)},
    {ASHLAR_KIND_COMPLEX, 4, GL_FLOAT, false, SIZED(32F)},
};

/* A 3-vector takes four places in memory. */
static const GLenum pixel_formats[2][MOST_COMPONENTS] = {
    {GL_RED, GL_RG, GL_RGBA, GL_RGBA},
    {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER, GL_RGBA_INTEGER}};

static const GLenum unpacking[] = {
    GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,  GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_PIXELS,
    GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_IMAGES, GL_UNPACK_SWAP_BYTES};

/* What of the caller's OpenGL state a transfer depends on. */
typedef struct settings {
    GLint texture, buffer;
    GLint unpacking[ASH_COUNT(unpacking)];
} settings;

/* Gives those that it replaces. */
static settings apply(GLenum target, settings wanted)
{
    settings former = {
        ash_gl_integer(target == GL_TEXTURE_2D ? GL_TEXTURE_BINDING_2D : GL_TEXTURE_BINDING_3D),
        ash_gl_integer(GL_PIXEL_UNPACK_BUFFER_BINDING)};
    glBindTexture(target, (GLuint)wanted.texture);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)wanted.buffer);
    for (size_t i = 0; i < ASH_COUNT(unpacking); i++) {
        former.unpacking[i] = ash_gl_integer(unpacking[i]);
        glPixelStorei(unpacking[i], wanted.unpacking[i]);
    }
    return former;
}

static ashlar_status find_format(const ashlar_type_info *type, bool integer,
                                 const struct format **found)
{
    for (size_t i = 0; i < ASH_COUNT(formats) && type->components <= MOST_COMPONENTS; i++) {
        *found = &formats[i];
        if (formats[i].kind == type->kind && formats[i].component_bytes == type->component_bytes &&
            (formats[i].integer || !integer))
            return ASHLAR_OK;
    }
    return ASH_FAIL(ASHLAR_ERROR_UNSUPPORTED,
                    "OpenGL has no %stexture of %s: it takes 1 to 4 %s of up to 32 bits. Select "
                    "those with a query, or share a buffer",
                    integer ? "integer " : "", type->name, integer ? "integers" : "numbers");
}

static ashlar_status check_shape(const ashlar_shape *shape)
{
    if (shape->rank != 2 && shape->rank != 3)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "a texture has 2 or 3 axes, and the array has %d; pass a view of it",
                        shape->rank);
    GLint limit = ash_gl_integer(shape->rank == 2 ? GL_MAX_TEXTURE_SIZE : GL_MAX_3D_TEXTURE_SIZE);
    for (int axis = 0; axis < shape->rank; axis++)
        if (shape->extent[axis] < 1 || shape->extent[axis] > limit)
            return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                            "axis %d has %" PRId64 " cells, and a %d-D texture takes 1 to %d", axis,
                            shape->extent[axis], shape->rank, limit);
    return ASHLAR_OK;
}

/* The array of the buffer that feeds a texture: whole rows or slices, on the source's device. */
static ashlar_status plan_slab(ashlar_array *array, const ashlar_array_info *source,
                               size_t element_bytes, ashlar_array_params *slab)
{
    ashlar_shard_info shard = {sizeof shard};
    ashlar_device_info device = {sizeof device};
    ashlar_device_stats stats = {sizeof stats};
    if (source->shard_count)
        ASH_TRY(ashlar_array_describe_shard(array, 0, &shard));
    ASH_TRY(ashlar_device_describe(source->context, shard.device, &device));
    ASH_TRY(ashlar_device_get_stats(source->context, shard.device, &stats));
    uint64_t slice_bytes = element_bytes;
    for (int axis = 1; axis < source->shape.rank; axis++)
        slice_bytes *= (uint64_t)source->shape.extent[axis];
    uint64_t bytes = ASH_MIN(SLAB_BYTES, device.max_alloc_bytes);
    bytes = ASH_MIN(bytes, stats.budget_bytes / SLABS_IN_BUDGET);
    *slab = (ashlar_array_params){sizeof *slab, source->type, source->shape, .device = shard.device,
                                  .name = "texture"};
    slab->shape.extent[0] =
        ASH_MIN(slab->shape.extent[0], ASH_MAX((int64_t)(bytes / slice_bytes), 1));
    return ASHLAR_OK;
}

static ashlar_status allocate(ash_gl_texture *texture, const ashlar_shape *shape,
                              const struct format *format, int components)
{
    const int64_t *extent = shape->extent;
    const GLenum target = shape->rank == 2 ? GL_TEXTURE_2D : GL_TEXTURE_3D;
    const GLint internal = format->internal[components - 1];
    texture->target = target;
    texture->format = pixel_formats[format->integer][components - 1];
    texture->component = format->component;
    glGenTextures(1, &texture->name);
    const settings former = apply(target, (settings){(GLint)texture->name, 0, {1}});
    if (shape->rank == 2)
        glTexImage2D(target, 0, internal, (GLsizei)extent[1], (GLsizei)extent[0], 0,
                     texture->format, texture->component, NULL);
    else
        glTexImage3D(target, 0, internal, (GLsizei)extent[2], (GLsizei)extent[1],
                     (GLsizei)extent[0], 0, texture->format, texture->component, NULL);
    /* With OpenGL's own defaults, a texture that has no mipmaps reads as black. */
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, format->integer ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, format->integer ? GL_NEAREST : GL_LINEAR);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
    apply(target, former);
    return ash_gl_check("make a texture");
}

static ashlar_status copy_slab(const ashlar_gl_object *object, const ashlar_box *box,
                               const ashlar_async *async)
{
    ashlar_box start = *box;
    start.origin[0] = 0;
    ashlar_array *from = NULL, *to = NULL;
    ashlar_status status =
        ashlar_array_view(object->texture.source, ASHLAR_PARAMS(ashlar_view_params, box), &from);
    if (status == ASHLAR_OK)
        status =
            ashlar_array_view(object->buffer.array, ASHLAR_PARAMS(ashlar_view_params, &start), &to);
    if (status == ASHLAR_OK)
        status = ashlar_copy(to, from, async);
    ashlar_array_release(from);
    ashlar_array_release(to);
    return status;
}

static void unpack_slab(const ashlar_gl_object *object, const ashlar_box *box)
{
    const ash_gl_texture *texture = &object->texture;
    const GLint first = (GLint)box->origin[0];
    const int64_t *extent = box->extent;
    const settings former =
        apply(texture->target, (settings){(GLint)texture->name, (GLint)object->buffer.name, {1}});
    if (texture->target == GL_TEXTURE_2D)
        glTexSubImage2D(texture->target, 0, 0, first, (GLsizei)extent[1], (GLsizei)extent[0],
                        texture->format, texture->component, NULL);
    else
        glTexSubImage3D(texture->target, 0, 0, 0, first, (GLsizei)extent[2], (GLsizei)extent[1],
                        (GLsizei)extent[0], texture->format, texture->component, NULL);
    apply(texture->target, former);
}

/* The buffer stays with OpenGL until it is needed again, so nothing waits for the last slab. */
static ashlar_status update(ashlar_gl_object *object, const ashlar_async *async)
{
    const ash_gl_buffer *buffer = &object->buffer;
    ashlar_array_info source = {sizeof source}, slab = {sizeof slab};
    ashlar_async copying;
    ASH_TRY(buffer->calls->read_params(&copying, sizeof copying, async, "async"));
    if (copying.list)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "a list cannot update a texture");
    ASH_TRY(ashlar_array_describe(object->texture.source, &source));
    ASH_TRY(ashlar_array_describe(buffer->array, &slab));
    ashlar_fence **fence = copying.fence;
    copying.fence = NULL;
    if (fence)
        *fence = NULL;
    ashlar_box box = {0};
    for (int axis = 0; axis < source.shape.rank; axis++)
        box.extent[axis] = source.shape.extent[axis];
    for (int64_t left = box.extent[0]; left > 0; box.origin[0] += box.extent[0]) {
        box.extent[0] = ASH_MIN(left, slab.shape.extent[0]);
        left -= box.extent[0];
        const ashlar_async handing = {sizeof handing, copying.queue, .fence = left ? NULL : fence};
        if (buffer->calls->is_handed_over(buffer->array))
            ASH_TRY(ash_gl_take_back(object, NULL));
        ASH_TRY(copy_slab(object, &box, async ? &copying : NULL));
        ASH_TRY(ash_gl_hand_over(object, ASHLAR_READ, async ? &handing : NULL));
        unpack_slab(object, &box);
    }
    return ASHLAR_OK;
}

ashlar_status ashlar_gl_texture_update(ashlar_gl_object *texture, const ashlar_async *async)
{
    ASH_NEED(texture);
    ASH_TRY(ash_gl_object_check(texture, true));
    return update(texture, async);
}

static ashlar_status fill(ashlar_gl_object *object, ashlar_array *array, const ashlar_shape *shape,
                          const struct format *format, int components)
{
    ASH_TRY(ashlar_array_view(array, NULL, &object->texture.source));
    ASH_TRY(allocate(&object->texture, shape, format, components));
    ASH_TRY(update(object, NULL));
    return ash_gl_check("fill a texture");
}

ashlar_status ashlar_gl_texture_create(ashlar_array *array, const ashlar_gl_params *params,
                                       ashlar_gl_object **texture)
{
    ASH_NEED(texture);
    *texture = NULL;
    ASH_NEED(array);
    const ash_gl_calls *calls = NULL;
    const struct format *format = NULL;
    ashlar_gl_params ours;
    ashlar_array_info source = {sizeof source};
    ashlar_type_info type = {sizeof type};
    ashlar_array_params slab;
    ashlar_gl_object *made = NULL;
    ASH_TRY(ashlar_private_gl_calls(PACKAGE_VERSION, &calls));
    ASH_TRY(calls->read_params(&ours, sizeof ours, params, "params"));
    ASH_TRY(ash_gl_require(&(ash_gl_context){0}));
    ASH_TRY(ashlar_array_describe(array, &source));
    ASH_TRY(ashlar_type_describe(source.type, &type));
    ASH_TRY(check_shape(&source.shape));
    ASH_TRY(find_format(&type, ours.integer, &format));
    ASH_TRY(plan_slab(array, &source, type.size_bytes, &slab));
    ASH_TRY(ash_gl_object_create(calls, source.context, &slab, ours.route, &made));
    ashlar_status status = fill(made, array, &source.shape, format, type.components);
    if (status != ASHLAR_OK)
        return ash_gl_object_abandon(made, status);
    *texture = made;
    return ASHLAR_OK;
}
