// A refused access reads as zero, on which a loop that ends on data could spin for ever. So once
// the launch has failed, loops end. Where an array is not in scope, its record's name is 0.

enum { $records };
typedef int ashlar_spared;

$function bool ashlar_failed(global const ashlar_fault_t *fault)
{
    return fault && fault->claimed;
}

#define ASHLAR_SEES(record) ashlar_failed((global const ashlar_fault_t *)record)
#define ASHLAR_FAILED ($any_failed)
#define while(...) while ((__VA_ARGS__) && !ASHLAR_FAILED)
#if $leaves_for
#pragma clang diagnostic ignored "-Wdangling-else"
#define for(...) for (__VA_ARGS__) if (sizeof(ashlar_spared) > 1 && ASHLAR_FAILED) break; else
#endif
#if $dry
#undef printf
#define printf(...) 0
#endif
