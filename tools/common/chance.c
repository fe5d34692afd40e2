#include "common/chance.h"

#include "common/model.h"

#include <math.h>

uint64_t draw_state(uint64_t seed, int number, int stream) {
    uint64_t state = seed << 40 ^ (uint64_t)number << 12 ^ (uint64_t)stream;
    return tool_random(&state);
}

double draw_fraction(uint64_t *state) { return (double)(tool_random(state) >> 11) * 0x1p-53; }

bool draw_chance(uint64_t *state, double share) { return draw_fraction(state) < share; }

long draw_log_uniform(uint64_t *state, double least, double most) {
    return (long)(least * pow((most + 1) / least, draw_fraction(state)));
}

// Most real sizes have only two or three leading bits; the rest are just whole vectors.
long draw_aligned_size(uint64_t *state, double least, double most) {
    long size = draw_log_uniform(state, least, most);
    long step = 16;
    if (draw_chance(state, 0.75))
        while (8 * step <= size) step *= 2;
    return round_up(size - step / 2 > 0 ? size - step / 2 : 1, step);
}

// This is the R2 low-discrepancy sequence.
spread_point draw_spread(uint64_t seed, int number) {
    double x = fmod(draw_fraction(&seed) + 0.7548776662 * number, 1);
    double y = fmod(draw_fraction(&seed) + 0.5698402910 * number, 1);
    return (spread_point){x, y};
}

int choice_at(const double *shares, int count, unsigned allowed, double position) {
    double total = 0;
    for (int i = 0; i < count; i++) total += allowed >> i & 1 ? shares[i] : 0;
    position *= total;
    int chosen = 0;
    for (int i = 0; i < count && position >= 0; i++) {
        if (!(allowed >> i & 1)) continue;
        chosen = i;
        position -= shares[i];
    }
    return chosen;
}
