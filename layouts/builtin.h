/* The built-in layouts. Like a user's, they are written against the public headers alone. */
#ifndef ASH_LAYOUTS_BUILTIN_H
#define ASH_LAYOUTS_BUILTIN_H

#include <ashlar/layout.h>

extern const ashlar_layout_table ash_layout_linear;
extern const ashlar_layout_table ash_layout_morton;
extern const ashlar_layout_table ash_layout_brick;
extern const ashlar_layout_table ash_layout_overlap;
extern const ashlar_layout_table ash_layout_indexed;

/* A product that sticks at UINT64_MAX, which is then refused as a plan's size. */
static inline uint64_t ash_saturated_product(uint64_t a, uint64_t b)
{
    return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

/* Passes a size to device code, and returns the N of its name there, `vN`. */
static inline int ash_plan_add_value(ashlar_layout_plan *plan, uint64_t value)
{
    plan->values[plan->value_count] = value;
    return plan->value_count++;
}

#endif
