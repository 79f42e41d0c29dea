/* The value of an #if, where the source alone decides it. */
#ifndef ASH_SOURCE_CONDITION_H
#define ASH_SOURCE_CONDITION_H

#include "lib/source/tokens.h"

typedef enum ash_truth { ASH_FALSE, ASH_TRUE, ASH_UNKNOWN } ash_truth;

/* Takes expanded tokens, in which each word stands for a number that only the compiler knows. */
ash_truth ash_condition(const ash_tokens *tokens);

#endif
