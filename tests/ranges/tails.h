#ifndef TEST_RANGES_TAILS_H
#define TEST_RANGES_TAILS_H

#include "support/test.h"

void add_tail_tests(TCase *sample, TCase *more);

#endif
