/* Loans: while an array is mapped or handed over, its storage is another's and no job's. */
#ifndef ASH_MOVE_LOAN_H
#define ASH_MOVE_LOAN_H

#include "lib/array/array.h"

typedef struct ash_borrower {
    const char *state; /* what an array then is, in messages */
    bool maps;         /* it uses the shards' `mapped` addresses, and not their buffers */
    /* It is another API. That may use any byte of the storage, and later readers wait for it. */
    bool outside;
} ash_borrower;

ashlar_status ash_loan_begin(ashlar_array *array, const ash_borrower *borrower,
                             ashlar_access access, const ashlar_async *async);

/* Once it is past its checks, the loan ends even if the command then fails. */
ashlar_status ash_loan_end(ashlar_array *array, const ash_borrower *borrower,
                           const ashlar_async *async);

/* The number of the call that began this borrower's loan, or an error if it has none. */
ashlar_status ash_loan_find(const ash_store *store, const ash_borrower *borrower, uint64_t *call);

#endif
