/* The catalog entries to test: those meant for the device and, unless CLGEMM_TEST_OWN_ENTRIES is
 * set, the portable ones of any GPU. */
#ifndef TEST_KERNELS_ENTRIES_H
#define TEST_KERNELS_ENTRIES_H

#include "trial.h"

typedef struct {
    char recipe[80];   /* "entry=NAME" */
    char whole[96];    /* the same, with k in one piece */
    char kind[48];     /* its loop and instruction, as in "loop=staged mma=fma " */
    const char *types; /* the plainest that it takes, as words of a problem */
    bool takes_gemm;   /* otherwise it takes depthwise convolutions */
    const char *pass;  /* a pass of those that it takes */
    bool needs_nt;     /* it takes only inputs in which k is adjacent */
    bool needs_runs;   /* it takes only images whose channels are adjacent, in multiples of 8 */
    bool needs_matrix; /* it takes no input with padding */
    int k_unit;        /* it takes every k that is a multiple of this */
    int m, n, k;       /* its tile, where that is not too small to have edges */
} entry;

/* The ways to type a problem that lead to different multipliers, the plainest first. */
extern const char *const entry_types[];
extern const int entry_type_count;

/* For test_suite(). It asks in a child process, since a driver would not survive the tests' forks.
 * Finding no entry ends the program. */
void entries_load(void);
int entry_count(void);
const entry *entry_at(int index);
/* The convolution `words` in `pass`, or else in the pass that the entry is known to take. */
trial *entry_convolution(const entry *e, const char *pass, const char *words);

#endif
