#include "support/random.h"

/* SplitMix64. */
static uint64_t next(test_random *random) {
    random->state += 0x9e3779b97f4a7c15U;
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

int test_random_int(test_random *random, int low, int high) {
    return low + (int)(next(random) % (uint64_t)((int64_t)high - low + 1));
}

double test_random_real(test_random *random, double low, double high) {
    return low + (high - low) * ((double)(next(random) >> 11) * 0x1p-53);
}

bool test_random_one_in(test_random *random, int chances) {
    return test_random_int(random, 1, chances) == 1;
}
