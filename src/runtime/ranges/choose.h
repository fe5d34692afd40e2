// Chooses the few programs that serve a grid: each must save more time than its price.
#ifndef CLGEMM_RUNTIME_RANGES_CHOOSE_H
#define CLGEMM_RUNTIME_RANGES_CHOOSE_H

#include "runtime/ranges/offers.h"

// `chosen` gets an offer for each cell.
void cg_choose_offers(const cg_grid *grid, const cg_offers *offers, cg_offer *chosen);

#endif
