// What every program of a user's begins with.
#pragma OPENCL FP_CONTRACT OFF
// C only warns when a pointer into a `read` binding is passed where it could be written.
#pragma clang diagnostic error "-Wincompatible-pointer-types-discards-qualifiers"
// PoCL would print a warning for each call with a vector wider than the processor's.
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wpsabi"
// A loop that Ashlar asks to have unrolled may turn out not to be one that can.
#pragma clang diagnostic ignored "-Wpass-failed"

// Whether an expression, which is not evaluated, is an `int`. A loop's counter that went by way of
// `long` would make the whole loop count in 64 bits.
#define ASHLAR_IS_INT(e) (sizeof(e) == 4 && (1 ? -1 : (e)) / 2 == 0)
