/* Particles orbit a point. A query steps them, and OpenGL draws them from the same memory. */
#include "headless.h"

#include <ashlar/gl.h>

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

#define PARTICLES 20000
#define FRAMES 60
#define SIDE 512 /* pixels */

/* A particle is (x, y, vx, vy). They start on two spokes, at the speed of a circular orbit. */
static const ashlar_step start[] = {
    ASHLAR_STEP(ASHLAR_SELECT,
                "(float2)(0.2f + it * 3.5e-5f, it % 2 * M_PI_F + it * 37 % 101 * 0.004f)"),
    ASHLAR_STEP(ASHLAR_SELECT, "(float4)(it.x * cos(it.y), it.x * sin(it.y),"
                               "         -sin(it.y) * rsqrt(it.x), cos(it.y) * rsqrt(it.x))")};
static const ashlar_step move[] = {
    ASHLAR_STEP(ASHLAR_SELECT, "(float4)(it.xy + 0.005f * it.zw, it.zw)"),
    ASHLAR_STEP(ASHLAR_SELECT, "(float4)(it.xy, it.zw - 0.01f * it.xy / pown(length(it.xy), 3))"),
    ASHLAR_STEP(ASHLAR_SELECT, "(float4)(it.xy + 0.005f * it.zw, it.zw)")};

static const char vertex[] = "#version 330\n"
                             "layout(location = 0) in vec4 particle;\n"
                             "out float speed;\n"
                             "void main() {\n"
                             "    gl_Position = vec4(particle.xy, 0, 1);\n"
                             "    speed = length(particle.zw);\n"
                             "}\n";
static const char fragment[] = "#version 330\n"
                               "in float speed;\n"
                               "out vec4 colour;\n"
                               "void main() { colour = vec4(speed - 1, 0.6, 2.2 - speed, 1); }\n";

static void check(ashlar_status status)
{
    if (status != ASHLAR_OK) {
        fprintf(stderr, "orbits: %s\n", ashlar_error_message());
        exit(EXIT_FAILURE);
    }
}

static ashlar_query *make_query(ashlar_context *context, const ashlar_step *steps, size_t count)
{
    ashlar_query *query;
    check(ashlar_query_create(context, ASHLAR_PARAMS(ashlar_query_params, steps, count), &query));
    return query;
}

static void prepare_drawing(ashlar_gl_object *buffer)
{
    ashlar_gl_info info = {sizeof info};
    check(ashlar_gl_describe(buffer, &info));
    printf("drawing through %s, which %s\n", info.route_name,
           info.copies ? "passes through the host" : "copies nothing");
    headless_canvas(GL_RGBA8, SIDE, SIDE);
    glUseProgram(headless_program(vertex, fragment));
    glBindBuffer(GL_ARRAY_BUFFER, info.name);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    glClearColor(0, 0, 0, 1);
}

static void save(const char *path)
{
    static unsigned char pixels[SIDE][SIDE][4];
    png_image picture = {
        .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGBA};
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    if (!png_image_write_to_file(&picture, path, 0, pixels, -4 * SIDE, NULL)) /* bottom row first */
        check(ashlar_fail(ASHLAR_ERROR_FILE, "%s: %s", path, picture.message));
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: %s PICTURE.png\n", argv[0]);
        return 2;
    }
    if (!headless_start(3, 3))
        check(ashlar_fail(ASHLAR_ERROR_NO_DEVICE, "EGL gives no OpenGL context without a window"));
    ashlar_context *context;
    ashlar_array *particles;
    ashlar_gl_object *buffer;
    ashlar_array_params like = {sizeof like, ashlar_type_named("f32x4"), {1, {PARTICLES}}};
    check(ashlar_gl_context_create(NULL, &context));
    check(ashlar_gl_array_create(context, &like, NULL, &particles, &buffer));
    prepare_drawing(buffer);

    check(ashlar_query_run(make_query(context, start, 2),
                           ASHLAR_PARAMS(ashlar_query_run_params, .source = ASHLAR_FROM_RANGE,
                                         .shape = like.shape, .into = particles),
                           NULL, NULL));
    ashlar_query *step = make_query(context, move, 3);
    ashlar_query_run_params in_place = {
        sizeof in_place, ASHLAR_ARGS(ASHLAR_ARG("particles", particles)), .into = particles};
    for (int frame = 0; frame < FRAMES; frame++) {
        check(ashlar_query_run(step, &in_place, ASHLAR_PARAMS(ashlar_async, 0), NULL));
        check(ashlar_gl_hand_over(buffer, ASHLAR_READ, NULL));
        glClear(GL_COLOR_BUFFER_BIT);
        glDrawArrays(GL_POINTS, 0, PARTICLES);
        check(ashlar_gl_take_back(buffer, NULL));
    }
    save(argv[1]);
    ashlar_context_release(context);
    check(ashlar_gl_release(buffer));
    return 0;
}
