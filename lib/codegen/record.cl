// What the arrays that report faults share. record.h lays the record out.

enum { ASHLAR_OUTSIDE = 1, ASHLAR_BEYOND, ASHLAR_FOREIGN, ASHLAR_ABSENT, ASHLAR_ITEM, ASHLAR_UNLOADED };
enum { ASHLAR_READS, ASHLAR_SETS, ASHLAR_ADDRESSES };
enum { ASHLAR_INCLUDE_LEVEL = __INCLUDE_LEVEL__ };
#define ASHLAR_LINE (__LINE__ + (__INCLUDE_LEVEL__ > ASHLAR_INCLUDE_LEVEL ? $included_line : 0))

typedef struct {
    long follows, scale, divisor, below, above, owned_begin, owned_end;
    long window_begin, window_cells, constant_bytes;
} ashlar_rule_t;

typedef struct {
    int claimed, lent_line;
    long kind, slot, line, sink_bytes, cell[$max_rank];
} ashlar_fault_t;

$function global const ashlar_rule_t *ashlar_rules(global const ashlar_fault_t *fault, int slot)
{
    return (global const ashlar_rule_t *)(fault + 1) + slot * $max_rank;
}

$function bool ashlar_owns(global const ashlar_rule_t *rule, long c)
{
    return (c >= rule->owned_begin) & (c < rule->owned_end);
}

$function bool ashlar_holds(global const ashlar_rule_t *rule, long c, long extent)
{
    long place = c - rule->window_begin;
    place = place < 0 ? place + extent : place >= extent ? place - extent : place;
    return ((ulong)c < (ulong)extent) & (place < rule->window_cells);
}

/* Returns whether this is the first fault, whose cell the caller then records. */
$function bool ashlar_report(global ashlar_fault_t *fault, int kind, int slot, int line)
{
    if (atomic_xchg(&fault->claimed, 1))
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
