// How a product's work-groups share the sums of its inputs' rows; see cl/parts/row_sums/lines.cl.
#include "catalog/loops.h"

enum { MOST_WAYS = 32, LEAST_LOADS = 8, MOST_PARTS = 64, BYTES_FOR_AN_ITEM = 16 };

void cg_design_totals(const cg_traits *traits, cg_design *design) {
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (!cg_has(traits->contraction, cg_sums_of(input))) continue;
        const cg_input_traits *from = &traits->inputs[input];
        cg_totals *totals = &design->totals[input];
        int64_t turns = cg_ceil_div(traits->length[CG_K], from->k_major ? from->vector : 1);
        totals->ways = 1;
        int64_t most_ways = cg_min(cg_min(design->items, MOST_WAYS), turns / LEAST_LOADS);
        while (totals->ways <= most_ways / 2) totals->ways *= 2;
        int64_t rows = traits->length[cg_outer_axis(input)];
        int64_t block =
            (int64_t)(design->items / totals->ways) * (from->k_major ? 1 : from->vector);
        totals->rows = cg_product(rows, traits->length[CG_BATCH]);
        totals->blocks = cg_ceil_div(rows, block) * traits->length[CG_BATCH];
        totals->loads = cg_ceil_div(turns, totals->ways);
        design->local_bytes =
            (int)cg_max(design->local_bytes, (int64_t)design->items * BYTES_FOR_AN_ITEM);
    }
}

int cg_parts_of_totals(const cg_design *design, int input) {
    const cg_totals *totals = &design->totals[input];
    if (totals->blocks == 0 || !cg_is_split(design) || design->recipe.finish != CG_FINISH_STEP ||
        design->recipe.loop == CG_LOOP_PACKED || totals->rows > INT32_MAX / 2 / MOST_PARTS)
        return 1;
    int64_t useful = cg_min(design->schedule.groups / totals->blocks, totals->loads / LEAST_LOADS);
    return (int)cg_max(cg_min(useful, MOST_PARTS), 1);
}
