// The kernel of a weights pass. A k-step is a patch. At the end, each weight's gradient is the sum
// of its places in the spread filter.
//
// Takes: BANK_BYTES, CELL_OUTPUTS, CELL_WIDTH, GROUP_OUTPUTS, ITEMS, KERNEL_ARGUMENTS,
// KERNEL_PARAMETERS, LOCAL_BYTES, OWN_ROW_BLOCKS, ROW_PARTS, TILE_GROUPS, TILE_K, TILE_M, TILE_N,
// WARP_GROUPS
// Gives: clgemm_main()

// The spread gradient of one group, from one slice of the cells. The odd size avoids bank
// conflicts.
enum { SPREAD_SUMS = ROW_PARTS * OWN_ROW_BLOCKS * BLOCK_ROWS * CELL_COLS + 1 };
STATIC_ASSERT(spread_sums_fit,
              CELL_SLICES *TILE_GROUPS *SPREAD_SUMS * sizeof(acc_t) <= LOCAL_BYTES);

INLINE void keep_sums(const Sums *sums, local acc_t *kept, uint item) {
    uint warp = item / WARP, lane = item % WARP;
    kept += (slice_of(warp) * TILE_GROUPS + first_group_of(warp)) * SPREAD_SUMS +
            (first_row_of(warp) + lane / QUAD) * CELL_COLS + lane % QUAD * 2;
    FOR_EACH (g, WARP_GROUPS)
        FOR_EACH (r, OWN_ROW_BLOCKS)
            FOR_EACH (c, COL_BLOCKS)
                FOR_EACH (i, LANE_ACCUMULATORS)
                    kept[g * SPREAD_SUMS + (r * BLOCK_ROWS + i / 2 * HALF_ROWS) * CELL_COLS +
                         c * BLOCK_COLS + i % 2] = sums->of[g][r][c][i];
}

INLINE acc_t folded_sum(const Call *call, const local acc_t *kept, uint row, uint col) {
    acc_t total = 0;
    kept += col / CELL_OUTPUTS * SPREAD_SUMS + col % CELL_OUTPUTS;
    NO_UNROLL
    for (int slice = 0; slice < CELL_SLICES; slice++, kept += TILE_GROUPS * SPREAD_SUMS) {
        FOR_EACH (p, CELL_WIDTH)
            total += kept[window_element(call, row, p) * CELL_COLS + p * CELL_OUTPUTS];
    }
    return total;
}

// Where a patch passes the edge of B, zeros meet elements of A that are no part of a sum. If one of
// those is not finite, the sum becomes NaN. So a NaN is worked out again, from its own products.
INLINE float sum_of_patches(const Call *call, const Work *work, int row, int col) {
    Lines lines = lines_of(call, 0, row, col);
    float total = 0, excess = 0;
    NO_UNROLL
    for (int number = work->k_step; number < work->end && !isnan(total); number++) {
        Position patch = patch_at(call, number);
        float sum = 0;
        NO_UNROLL
        for (int pixel = 0; pixel < call->own.results.places.value && !isnan(sum); pixel++) {
            Position at = position_in(call->own.results.sizes, pixel);
            OutputPixel output = output_pixel(call, &patch, &at);
            if (output.inside) sum += product_at(call, 0, &lines, output.index);
        }
        ADD_COMPENSATED(float, total, excess, sum);
    }
    return total;
}

INLINE void add_patches(const Call *call, const Work *work, local uchar *memory, uint item,
                        Sums *sums) {
    const Image *b = &call->own.b_image;
    local int *cells = (local int *)memory;
    for (int i = item; i < TILE_K / CELL_WIDTH; i += ITEMS) cells[i] = cell_offset(call, i);
    clear_local(memory + b->start, call->own.a_image.start + call->own.cleared_bytes - b->start,
                item);
    FOR_EACH (g, WARP_GROUPS)
        FOR_EACH (r, OWN_ROW_BLOCKS)
            FOR_EACH (c, COL_BLOCKS)
                FOR_EACH (i, LANE_ACCUMULATORS) sums->of[g][r][c][i] = 0;
    Rows rows = rows_of(call, item);
    int group = TILE_GROUPS == 1 && call->own.groups == 1 ? 0 : work->col / GROUP_OUTPUTS;
    int channel = TILE_GROUPS > 1 ? 0 : work->col - group * GROUP_OUTPUTS;
    sync_group();
    for (int number = work->k_step; number < work->end; number++) {
        Position patch = patch_at(call, number);
        b_stage(call, &patch, group, channel, memory, item);
        a_stage(call, &patch, group, 0, memory, item);
        if (number + 1 < work->end) {
            b_prefetch(call, number + 1, group, channel, item);
            a_prefetch(call, number + 1, group, 0, item);
        }
        AWAIT_COPIES(0);
        sync_group();
        multiply_patch(call, &rows, cells, memory, item, sums);
        sync_group();
    }
}

kernel FIXED_GROUP_SIZE void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES] __attribute__((aligned(BANK_BYTES)));
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = get_local_id(0);
    Gates gates;
    Cursor cursor = first_cursor(&call);
    for (Work work; next_work(&call, &cursor, &work);) {
        Sums sums;
        add_patches(&call, &work, memory, item, &sums);
        keep_sums(&sums, (local acc_t *)memory, item);
        sync_group();
        NO_UNROLL
        for (uint result = item; result < TILE_M * TILE_N; result += ITEMS) {
            int row = acc_row(result, 0), col = acc_col(result, 0);
            if (work.col + col >= call.n.length) continue;
            acc_t sum = folded_sum(&call, (local acc_t *)memory, row, col);
            if (isnan(sum)) sum = sum_of_patches(&call, &work, row, work.col + col);
            finish_work(&call, &work, &sum, gates, memory, result);
        }
        sync_group();
    }
}
