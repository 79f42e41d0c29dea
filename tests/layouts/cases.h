/* What the tests of layouts share. */
#ifndef ASHLAR_TESTS_LAYOUTS_CASES_H
#define ASHLAR_TESTS_LAYOUTS_CASES_H

#include "tests/support/support.h"

/* A registry that also has the example's `hilbert`. */
ashlar_registry *test_registry(void);

/* Applies a spec of that registry to a shape of f32. */
ashlar_status test_try_layout(const char *spec, ashlar_shape shape, ashlar_layout **layout);
ashlar_layout *test_layout(const char *spec, ashlar_shape shape);

#endif
