// This is facility location. A local search, which adds a kit and may drop a program for it, comes
// close enough to the best.
#include "runtime/ranges/choose.h"

// A program is worth compiling if it saves this share of the time of an average call. Those beyond
// the first few must save more, since a model has several plans and waits for them all.
enum { FEW_PROGRAMS = 4 };
static const double first_price = 0.02, later_price = 0.03;
// The loss in a cell that no kit serves, which then gets programs of its own.
static const double unserved = 1000;

typedef struct {
    const cg_offers *offers;
    int cell_count;
    double weights[CG_MAX_CELLS];
} market;

static bool includes(const cg_program_set *set, const cg_program_set *part) {
    for (int i = 0; i < CG_PROGRAM_WORDS; i++)
        if (part->words[i] & ~set->words[i]) return false;
    return true;
}

// Leaves NULL for a cell that the programs do not serve.
static void find_best(const market *m, const cg_program_set *set, const cg_offer **best) {
    for (int cell = 0; cell < m->cell_count; cell++) best[cell] = NULL;
    for (const cg_kit *kit = m->offers->kits; kit < m->offers->kits + m->offers->kit_count; kit++) {
        if (!includes(set, &kit->programs)) continue;
        for (int cell = 0; cell < m->cell_count; cell++) {
            const cg_offer *offer = &kit->offers[cell];
            if (offer->nanoseconds > 0 &&
                (!best[cell] || offer->nanoseconds < best[cell]->nanoseconds))
                best[cell] = offer;
        }
    }
}

static double price_of(const cg_program_set *set) {
    double price = 0;
    int count = 0;
    for (int i = 0; i < CG_PROGRAM_WORDS; i++)
        for (uint64_t bits = set->words[i]; bits; bits &= bits - 1)
            price += count++ < FEW_PROGRAMS ? first_price : later_price;
    return price;
}

// A loss counts for more the larger it is, so that no few sizes are left far behind.
static double cost_of(const market *m, const cg_program_set *set) {
    const cg_offer *best[CG_MAX_CELLS];
    find_best(m, set, best);
    double cost = price_of(set);
    for (int cell = 0; cell < m->cell_count; cell++) {
        double loss =
            best[cell] ? best[cell]->nanoseconds / m->offers->exact[cell].nanoseconds - 1 : 0;
        cost += best[cell] ? m->weights[cell] * loss * (loss > 0 ? 1 + 2 * loss : 1) : unserved;
    }
    return cost;
}

// Tries the set as it is, and with each kit added. Keeps the cheapest in `best`.
static void try_additions(const market *m, cg_program_set set, cg_program_set *best,
                          double *least) {
    for (int kit = -1; kit < m->offers->kit_count; kit++) {
        cg_program_set tried = set;
        for (int i = 0; kit >= 0 && i < CG_PROGRAM_WORDS; i++)
            tried.words[i] |= m->offers->kits[kit].programs.words[i];
        double cost = cost_of(m, &tried);
        if (!(cost < *least)) continue;
        *least = cost;
        *best = tried;
    }
}

// Takes the best single move. False if none gains.
static bool improve(const market *m, cg_program_set *set) {
    const cg_program_set start = *set;
    const double before = cost_of(m, set);
    double least = before;
    try_additions(m, start, set, &least);
    for (int bit = 0; bit < m->offers->program_count; bit++) {
        cg_program_set fewer = start;
        fewer.words[bit / 64] &= ~((uint64_t)1 << bit % 64);
        if (!includes(&fewer, &start)) try_additions(m, fewer, set, &least);
    }
    return least < before;
}

void cg_choose_offers(const cg_grid *grid, const cg_offers *offers, cg_offer *chosen) {
    market m = {.offers = offers, .cell_count = grid->cell_count};
    for (int cell = 0; cell < m.cell_count; cell++) m.weights[cell] = cg_grid_weight(grid, cell);
    cg_program_set set = {{0}};
    while (improve(&m, &set)) continue;
    const cg_offer *best[CG_MAX_CELLS];
    find_best(&m, &set, best);
    for (int cell = 0; cell < m.cell_count; cell++)
        chosen[cell] = best[cell] ? *best[cell] : offers->exact[cell];
}
