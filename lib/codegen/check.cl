// What checked arrays share. check.h lays the buffer out.

enum { ASHLAR_OUTSIDE = 1, ASHLAR_BEYOND, ASHLAR_FOREIGN, ASHLAR_ABSENT, ASHLAR_ITEM };

typedef struct {
    long follows, scale, divisor, below, above, owned_begin, owned_end;
} ashlar_rule_t;

typedef struct {
    long at[$max_rank];
} ashlar_cell_t;

typedef struct {
    int claimed[2];
    long kind, slot, line, sink_bytes, cell[$max_rank];
} ashlar_fault_t;

$function global const ashlar_rule_t *ashlar_rules(global const ashlar_fault_t *fault, int slot)
{
    return (global const ashlar_rule_t *)(fault + 1) + slot * $max_rank;
}

$function bool ashlar_owns(global const ashlar_rule_t *rule, long c)
{
    return c >= rule->owned_begin && c < rule->owned_end;
}

$function long ashlar_low(global const ashlar_rule_t *rule, ashlar_cell_t cell)
{
    if (rule->follows < 0)
        return LONG_MIN;
    return cell.at[rule->follows] * rule->scale / rule->divisor - rule->below;
}

$function long ashlar_high(global const ashlar_rule_t *rule, ashlar_cell_t cell)
{
    if (rule->follows < 0)
        return LONG_MAX;
    return cell.at[rule->follows] * rule->scale / rule->divisor + rule->above;
}

/* Returns whether this is the first fault, whose cell the caller then records. */
$function bool ashlar_report(global ashlar_fault_t *fault, int kind, int slot, int line)
{
    if (atomic_xchg(fault->claimed, 1))
        return false;
    fault->kind = kind;
    fault->slot = slot;
    fault->line = line;
    return true;
}

$function global uchar *ashlar_sink(global ashlar_fault_t *fault)
{
    return (global uchar *)fault + fault->sink_bytes;
}
