/* Layouts by name. */
#ifndef ASH_LAYOUT_REGISTRY_H
#define ASH_LAYOUT_REGISTRY_H

#include <ashlar/layout.h>

/* Copies out the table of a name. A NULL registry has the built-in layouts alone. */
ashlar_status ash_registry_find(ashlar_registry *registry, const char *name,
                                ashlar_layout_table *table);

/* The name of a registry's layout number `number`, the built-in ones first; NULL past the last. */
const char *ash_registry_name(ashlar_registry *registry, size_t number);

/* Passes NULL through. */
ashlar_registry *ash_registry_retain(ashlar_registry *registry);

#endif
