/* Layouts by name. */
#include "lib/layout/registry.h"

#include "layouts/builtin.h"
#include "lib/base/error.h"
#include "lib/base/params.h"
#include "lib/base/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_STATE_BYTES ((size_t)1 << 24)

typedef struct entry {
    ashlar_layout_table table;
    _Atomic(struct entry *) next;
} entry;

/* A list that only grows, at its end, so that it needs no lock. */
struct ashlar_registry {
    atomic_int references;
    _Atomic(entry *) first;
};

static const ashlar_layout_table *const builtin[] = {
    &ash_layout_linear,  &ash_layout_morton,  &ash_layout_brick,
    &ash_layout_overlap, &ash_layout_indexed,
};

#define BUILTIN_COUNT (sizeof builtin / sizeof(const ashlar_layout_table *))

static const ashlar_layout_table *table_at(ashlar_registry *registry, size_t number)
{
    if (number < BUILTIN_COUNT)
        return builtin[number];
    entry *added = registry ? atomic_load(&registry->first) : NULL;
    for (number -= BUILTIN_COUNT; added && number > 0; number--)
        added = atomic_load(&added->next);
    return added ? &added->table : NULL;
}

static const ashlar_layout_table *table_named(ashlar_registry *registry, const char *name)
{
    const ashlar_layout_table *table;
    for (size_t i = 0; (table = table_at(registry, i)); i++)
        if (strcmp(table->name, name) == 0)
            break;
    return table;
}

const char *ash_registry_name(ashlar_registry *registry, size_t number)
{
    const ashlar_layout_table *table = table_at(registry, number);
    return table ? table->name : NULL;
}

ashlar_status ash_registry_find(ashlar_registry *registry, const char *name,
                                ashlar_layout_table *table)
{
    const ashlar_layout_table *found = table_named(registry, name);
    if (found) {
        *table = *found;
        return ASHLAR_OK;
    }
    char names[1024] = "";
    const char *known;
    for (size_t i = 0; (known = ash_registry_name(registry, i)); i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "", known);
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "unknown layout '%s'; the layouts are %s", name, names);
}

static ashlar_status check_table(const ashlar_layout_table *table)
{
    const char *name = table->name;
    ASH_TRY(ash_check_identifier(name, "a layout"));
    if (strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the name '%s' of a layout must be in lower case",
                        name);
    const char *missing = !table->parse   ? "parse"
                          : !table->plan  ? "plan"
                          : !table->index ? "index"
                          : !table->emit  ? "emit"
                                          : NULL;
    if (missing)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the layout '%s' has no %s function", name, missing);
    if (!table->near_index != !table->emit_near)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the layout '%s' needs both near_index and emit_near, or neither", name);
    if (table->state_bytes > MAX_STATE_BYTES)
        return ASH_FAIL(ASHLAR_ERROR_ARGUMENT,
                        "the layout '%s' has a state of %zu bytes; the most is %zu", name,
                        table->state_bytes, MAX_STATE_BYTES);
    return ASHLAR_OK;
}

/* False if the name is taken. */
static bool append(ashlar_registry *registry, entry *added)
{
    /* "auto" is what the command calls the layout that tuning found. */
    if (table_named(NULL, added->table.name) || strcmp(added->table.name, "auto") == 0)
        return false;
    entry *other = NULL;
    for (_Atomic(entry *) *link = &registry->first;
         !atomic_compare_exchange_strong(link, &other, added); link = &other->next, other = NULL)
        if (strcmp(other->table.name, added->table.name) == 0)
            return false;
    return true;
}

ashlar_status ashlar_registry_add(ashlar_registry *registry, const ashlar_layout_table *table)
{
    ASH_NEED(registry);
    ASH_NEED(table);
    ashlar_layout_table ours;
    ASH_TRY(ASH_READ_PARAMS(&ours, table));
    ASH_TRY(check_table(&ours));
    entry *added = malloc(sizeof *added);
    if (!added)
        return ASH_FAIL_MEMORY();
    added->table = ours;
    atomic_init(&added->next, NULL);
    if (append(registry, added))
        return ASHLAR_OK;
    free(added);
    return ASH_FAIL(ASHLAR_ERROR_ARGUMENT, "the layout name '%s' is taken", ours.name);
}

ashlar_status ashlar_registry_create(ashlar_registry **registry)
{
    ASH_NEED(registry);
    *registry = malloc(sizeof **registry);
    if (!*registry)
        return ASH_FAIL_MEMORY();
    atomic_init(&(*registry)->references, 1);
    atomic_init(&(*registry)->first, NULL);
    return ASHLAR_OK;
}

ashlar_registry *ash_registry_retain(ashlar_registry *registry)
{
    if (registry)
        atomic_fetch_add(&registry->references, 1);
    return registry;
}

void ashlar_registry_release(ashlar_registry *registry)
{
    if (!registry || atomic_fetch_sub(&registry->references, 1) > 1)
        return;
    for (entry *added = atomic_load(&registry->first), *next; added; added = next) {
        next = atomic_load(&added->next);
        free(added);
    }
    free(registry);
}
