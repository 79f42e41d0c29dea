/* Textures follow their arrays. */
#include "tests/gl/rig.h"

static ashlar_gl_object *make_texture(ashlar_array *array, const ashlar_gl_params *params,
                                      ashlar_gl_info *info)
{
    ashlar_gl_object *texture = NULL;
    *info = (ashlar_gl_info){sizeof *info};
    OK(ashlar_gl_texture_create(array, params, &texture));
    OK(ashlar_gl_describe(texture, info));
    return texture;
}

static GLint level_parameter(GLuint texture, GLenum name)
{
    GLint value = 0;
    glGetTextureLevelParameteriv(texture, 0, name, &value);
    return value;
}

/* Rows of 7 bytes break OpenGL's default alignment, and the caller's settings are odder still. */
START_TEST(a_volume_arrives_in_slabs_whatever_the_callers_settings)
{
    const ashlar_shape shape = {3, {9, 5, 7}};
    open_context(ASHLAR_PARAMS(ashlar_context_params, .max_alloc_bytes = 128));
    ashlar_array *array = test_array(context, "u8", shape, "linear");
    GLuint own = 0;
    glCreateTextures(GL_TEXTURE_3D, 1, &own);
    glBindTexture(GL_TEXTURE_3D, own);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 3);
    glPixelStorei(GL_UNPACK_SKIP_IMAGES, 1);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    EACH_ROUTE(route)
    {
        ashlar_gl_info info;
        ashlar_fence *fence = NULL;
        unsigned char got[9 * 5 * 7];
        OK(ashlar_upload(array, cells, NULL, NULL));
        ashlar_gl_object *texture = make_texture(array, BY(*route), &info);
        ck_assert(info.target == GL_TEXTURE_3D && info.bytes < sizeof got / 2);
        for (int turn = 0; turn < 3; turn++) {
            glGetTextureImage(info.name, 0, GL_RED, GL_UNSIGNED_BYTE, sizeof got, got);
            ck_assert_mem_eq(got, cells + turn, sizeof got);
            OK(ashlar_upload(array, cells + turn + 1, NULL, ON(NULL)));
            OK(ashlar_gl_texture_update(texture, turn ? ON(.fence = &fence) : NULL));
        }
        OK(ashlar_fence_wait(&fence, 1, NULL));
        REFUSED(ashlar_gl_hand_over(texture, ASHLAR_READ, NULL), ASHLAR_ERROR_ARGUMENT, "texture");
        OK(ashlar_gl_release(texture));
        ck_assert(!glIsTexture(info.name));
    }
    GLint bound = 0, row = 0, buffer = 0;
    glGetIntegerv(GL_TEXTURE_BINDING_3D, &bound);
    glGetIntegerv(GL_UNPACK_ROW_LENGTH, &row);
    glGetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &buffer);
    ck_assert(bound == (GLint)own && row == 3 && buffer == 0);
}
END_TEST

START_TEST(a_shader_samples_a_view_of_bricks)
{
    static const char triangle[] = "#version 330\n"
                                   "void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, "
                                   "gl_VertexID / 2 * 4 - 1, 0, 1); }";
    static const char sample[] =
        "#version 330\n"
        "uniform usampler2D image;\n"
        "out uint pixel;\n"
        "void main() { pixel = texture(image, gl_FragCoord.xy / textureSize(image, 0)).r; }";
    ashlar_array *array = test_array(context, "u32", (ashlar_shape){2, {ROWS, COLUMNS}}, "brick:8");
    ashlar_array *turned = NULL;
    OK(ashlar_upload(array, cells, NULL, NULL));
    OK(ashlar_array_view(array, ASHLAR_PARAMS(ashlar_view_params, .rank = 2, .axes = {1, 0}),
                         &turned));
    headless_canvas(GL_R32UI, ROWS, COLUMNS);
    glUseProgram(headless_program(triangle, sample));
    EACH_ROUTE(route)
    {
        ashlar_gl_info info;
        uint32_t pixels[COLUMNS][ROWS] = {0};
        ashlar_gl_object *texture = make_texture(turned, BY(*route), &info);
        glBindTexture(info.target, info.name);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glReadPixels(0, 0, ROWS, COLUMNS, GL_RED_INTEGER, GL_UNSIGNED_INT, pixels);
        for (int i = 0; i < CELLS; i++)
            ck_assert_uint_eq(pixels[i % COLUMNS][i / COLUMNS], cells[i]);
        OK(ashlar_gl_release(texture));
    }
}
END_TEST

static const struct {
    const char *type;
    bool integer;
    GLint internal;
    double last; /* the last component of the second texel, as a shader sees it */
    union {
        uint8_t u8[8];
        int8_t i8[4];
        uint16_t u16[4];
        int16_t i16[2];
        int32_t i32[8];
        float f32[8];
    } texels;
} kinds[] = {
    {"u8x3", false, GL_RGB8, 0.2, {.u8 = {[6] = 51}}},
    {"u8x4", true, GL_RGBA8UI, 51, {.u8 = {[7] = 51}}},
    {"i8x2", false, GL_RG8_SNORM, 1, {.i8 = {[3] = 127}}},
    {"i8", true, GL_R8I, -5, {.i8 = {[1] = -5}}},
    {"bool", false, GL_R8UI, 1, {.u8 = {[1] = 1}}},
    {"u16", false, GL_R16, 0.2, {.u16 = {[1] = 13107}}},
    {"u16x2", true, GL_RG16UI, 13107, {.u16 = {[3] = 13107}}},
    {"i16", false, GL_R16_SNORM, 1, {.i16 = {[1] = 32767}}},
    {"i16", true, GL_R16I, -1000, {.i16 = {[1] = -1000}}},
    {"i32x3", false, GL_RGB32I, -70000, {.i32 = {[6] = -70000}}},
    {"f16", false, GL_R16F, 1.5, {.u16 = {[1] = 0x3e00}}},
    {"f32x3", false, GL_RGB32F, -2.5, {.f32 = {[6] = -2.5F}}},
    {"c64", false, GL_RG32F, 8, {.f32 = {[3] = 8}}},
};

static double component_of(GLuint texture, int position)
{
    GLint kind = level_parameter(texture, GL_TEXTURE_RED_TYPE), whole[8] = {0};
    float real[8] = {0};
    if (kind != GL_INT && kind != GL_UNSIGNED_INT) {
        glGetTextureImage(texture, 0, GL_RGBA, GL_FLOAT, sizeof real, real);
        return real[position];
    }
    glGetTextureImage(texture, 0, GL_RGBA_INTEGER, (GLenum)kind, sizeof whole, whole);
    return whole[position];
}

START_TEST(each_type_has_its_format)
{
    for (size_t i = 0; i < COUNT(kinds); i++) {
        ashlar_array *array = test_array(context, kinds[i].type, (ashlar_shape){2, {2, 1}}, NULL);
        ashlar_type_info type = {sizeof type};
        ashlar_gl_info info;
        OK(ashlar_type_describe(ashlar_type_named(kinds[i].type), &type));
        OK(ashlar_upload(array, &kinds[i].texels, NULL, NULL));
        ashlar_gl_object *texture = make_texture(array, BY(routes[0], kinds[i].integer), &info);
        ck_assert_int_eq(level_parameter(info.name, GL_TEXTURE_INTERNAL_FORMAT), kinds[i].internal);
        ck_assert_double_eq_tol(component_of(info.name, 3 + type.components), kinds[i].last, 1e-6);
        OK(ashlar_gl_release(texture));
    }
}
END_TEST

START_TEST(what_cannot_be_a_texture_is_refused_with_the_cause)
{
    ashlar_gl_object *texture = NULL;
#define CREATE(type, params, ...) \
    ashlar_gl_texture_create(test_array(context, type, (ashlar_shape){__VA_ARGS__}, NULL), params, \
                             &texture)
    REFUSED(CREATE("u8", NULL, 1, {4}), ASHLAR_ERROR_ARGUMENT, "2 or 3 axes");
    REFUSED(CREATE("u8", NULL, 2, {0, 4}), ASHLAR_ERROR_ARGUMENT, "axis 0 has 0 cells");
    REFUSED(CREATE("u8", NULL, 3, {1, 1, 1 << 20}), ASHLAR_ERROR_ARGUMENT, "axis 2 has 1048576");
    REFUSED(CREATE("i64", NULL, 2, {4, 4}), ASHLAR_ERROR_UNSUPPORTED, "no texture of i64");
    REFUSED(CREATE("u8x8", NULL, 2, {4, 4}), ASHLAR_ERROR_UNSUPPORTED, "no texture of u8x8");
    REFUSED(CREATE("f32", BY(0, true), 2, {4, 4}), ASHLAR_ERROR_UNSUPPORTED, "no integer texture");
    shared both = share_cells("linear", routes[0]);
    OK(ashlar_gl_hand_over(both.buffer, ASHLAR_READ, NULL));
    REFUSED(ashlar_gl_texture_create(both.array, NULL, &texture), ASHLAR_ERROR_STATE,
            "handed over");
    unshare_cells(&both);
}
END_TEST

void add_texture_tests(TCase *tests, TCase *large)
{
    tcase_add_test(tests, a_volume_arrives_in_slabs_whatever_the_callers_settings);
    tcase_add_test(large, a_shader_samples_a_view_of_bricks);
    tcase_add_test(large, each_type_has_its_format);
    tcase_add_test(tests, what_cannot_be_a_texture_is_refused_with_the_cause);
}
