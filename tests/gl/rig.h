/* What the tests of libashlar-gl share. They are built twice: for the device as it is, and with
 * LAYERED for the two routes that only the strict layer and a stand-in offer without a GPU. */
#ifndef ASHLAR_TESTS_GL_RIG_H
#define ASHLAR_TESTS_GL_RIG_H

#include "doc/examples/headless.h"
#include "tests/support/support.h"

#include <ashlar/gl.h>

#define ROWS 16
#define COLUMNS 24
#define CELLS (ROWS * COLUMNS)
#define ROUTES 2

#define ON(...) ASHLAR_PARAMS(ashlar_async, __VA_ARGS__)
#define BY(...) ASHLAR_PARAMS(ashlar_gl_params, __VA_ARGS__)
#define LIKE(type, ...) ASHLAR_PARAMS(ashlar_array_params, ashlar_type_named(type), __VA_ARGS__)
#define EACH_ROUTE(route) \
    for (const ashlar_gl_route *route = routes; route < routes + ROUTES; route++) /* NOLINT */

extern const ashlar_gl_route routes[ROUTES];
extern ashlar_context *context;
extern uint32_t cells[CELLS]; /* random at first */

/* An array of ROWS by COLUMNS u32, which holds `cells`. */
typedef struct shared {
    ashlar_array *array;
    ashlar_gl_object *buffer;
    ashlar_gl_info info;
} shared;

shared share(const ashlar_array_params *params, ashlar_gl_route route);
shared share_cells(const char *layout, ashlar_gl_route route);
void unshare_cells(shared *both);

void open_context(const ashlar_context_params *params);
void expect_cells(ashlar_array *array);

/* The start of a buffer, as OpenGL's commands see it. */
void read_buffer(GLuint name, size_t bytes, void *host);

/* Has OpenGL's commands set it to `cells`. */
void write_buffer(GLuint name);

void add_buffer_tests(TCase *tests, TCase *large);
void add_texture_tests(TCase *tests, TCase *large);
void add_lifetime_tests(TCase *tests, TCase *large);

#endif
