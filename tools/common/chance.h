// Random choices, for the commands that draw problems. A state is that of tool_random().
#ifndef CLGEMM_TOOL_CHANCE_H
#define CLGEMM_TOOL_CHANCE_H

#include <stdbool.h>
#include <stdint.h>

// A state of its own for each seed, number of a problem and stream, of which there are 4096.
uint64_t draw_state(uint64_t seed, int number, int stream);
// Evenly from [0, 1).
double draw_fraction(uint64_t *state);
bool draw_chance(uint64_t *state, double share);
// From `least` to `most`, evenly on a logarithmic scale.
long draw_log_uniform(uint64_t *state, double least, double most);
// The same, but a multiple of 16, and mostly of a larger power of two.
long draw_aligned_size(uint64_t *state, double least, double most);

typedef struct {
    double x, y;
} spread_point;

// Successive points cover the unit square evenly, so that even a short run has every pair of two
// choices in its share.
spread_point draw_spread(uint64_t seed, int number);
// The choice whose share of [0, 1) holds `position`, among those with a bit in `allowed`.
int choice_at(const double *shares, int count, unsigned allowed, double position);

static inline long round_up(long value, long step) { return (value + step - 1) / step * step; }

#endif
