/* What the tests of layouts share. */
#include "tests/layouts/cases.h"

ashlar_registry *test_registry(void)
{
    ashlar_registry *registry = NULL;
    OK(ashlar_registry_create(&registry));
    OK(ashlar_plugin(registry));
    return registry;
}

ashlar_status test_try_layout(const char *spec, ashlar_shape shape, ashlar_layout **layout)
{
    ashlar_registry *registry = test_registry();
    ashlar_status status =
        ashlar_layout_create(ASHLAR_PARAMS(ashlar_layout_params, .registry = registry, .spec = spec,
                                           .type = ashlar_type_named("f32"), .shape = shape),
                             layout);
    ashlar_registry_release(registry);
    return status;
}

ashlar_layout *test_layout(const char *spec, ashlar_shape shape)
{
    ashlar_layout *layout = NULL;
    OK(test_try_layout(spec, shape, &layout));
    return layout;
}
