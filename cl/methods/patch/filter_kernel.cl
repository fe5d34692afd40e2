// The kernel of a forward or data pass. A work-group spreads its filter once, and then takes patch
// after patch. The sums pass through local memory, in the patch's place, so that neighbouring
// work-items store neighbouring results in any layout.
//
// Takes: ACC_RUN, BANK_BYTES, CELL_OUTPUTS, CELL_WIDTH, D_BITS, ITEMS, KERNEL_ARGUMENTS,
// KERNEL_PARAMETERS, LOCAL_BYTES, MULTIPLY_INT8, PROMOTES_TO_INTEGERS, OWN_ROW_BLOCKS, TILE_GROUPS,
// TILE_K, TILE_M, TILE_N, WARP_GROUPS
//   GROUP_OUTPUTS       the output channels in a group
//   STORES_INTERLEAVED  whether a pixel's results are adjacent in D
//   STORED_PIXELS       the pixels in a visit to the results, which divide a line's
//   STORES_ALONG_X      whether they are adjacent, and are stored as one vector for each channel
//   WHOLE_RUNS          whether n is a multiple of ACC_RUN
//   SUM_PIXEL_WORDS, SUM_PLANE_WORDS  from one pixel's sums to the next, and one group's
// Gives: clgemm_main()

#define SUMS_INTEGERS (MULTIPLY_INT8 || PROMOTES_TO_INTEGERS)
#if SUMS_INTEGERS
#define kept_t int
#else
#define kept_t float
#endif

// `col` counts within the tile.
INLINE int sum_index(uint pixel, uint col) {
    return col / CELL_OUTPUTS * SUM_PLANE_WORDS + pixel * SUM_PIXEL_WORDS + col % CELL_OUTPUTS;
}

INLINE void keep_sums(const Sums *sums, local kept_t *kept, uint item) {
    typedef CONCAT(kept_t, 2) Pair;
    uint lane = item % WARP, first_cell = first_cell_of(item / WARP) + lane / QUAD;
    kept += first_group_of(item / WARP) * SUM_PLANE_WORDS;
    FOR_EACH (g, WARP_GROUPS)
        FOR_EACH (r, 2 * OWN_ROW_BLOCKS)
            FOR_EACH (c, COL_BLOCKS) {
                uint cell = first_cell + r * (BLOCK_ROWS / 2),
                     col = c * BLOCK_COLS + lane % QUAD * 2;
                int at = sum_index(cell * CELL_WIDTH + col / CELL_OUTPUTS, col % CELL_OUTPUTS);
                const held_t *pair = &sums->of[g][r / 2][c][r % 2 * 2];
                *(local Pair *)(kept + g * SUM_PLANE_WORDS + at) =
                    (Pair)((kept_t)pair[0], (kept_t)pair[1]);
            }
}

typedef struct {
    sum_t of[STORED_PIXELS][ACC_RUN];
} VisitSums;

// `apart` is from one of the visit's pixels to the next.
INLINE VisitSums read_sums(const local kept_t *kept, uint pixel, uint apart, uint col) {
    enum { COLS = CELL_OUTPUTS < 4 ? CELL_OUTPUTS : 4, FITTING = STORES_ALONG_X ? 4 / COLS : 1 };
    enum { PIXELS = FITTING < STORED_PIXELS ? FITTING : STORED_PIXELS }; // in one load
    VisitSums sums;
    FOR_EVERY (turn, STORED_PIXELS, PIXELS)
        FOR_EVERY (i, ACC_RUN, COLS) {
            // A run lies within a group, or else starts with one.
            int at = sum_index(pixel + turn * apart, col) + sum_index(0, i);
            Bits bits = load_local((const local uchar *)(kept + at), PIXELS * COLS * 4);
            FOR_EACH (e, PIXELS * COLS)
                sums.of[turn + e / COLS][i + e % COLS] = CONCAT(as_, kept_t)(bits.word[e]);
        }
    return sums;
}

#if SUMS_INTEGERS
INLINE void report_nans(const Sums *sums, int number, local int *spoilt) {}
INLINE void mend_patch(const Call *call, int number, int first_col, const local int *spoilt,
                       local int *kept, uint item) {}
#else
// The spread filter's zeros meet elements that are no part of a sum. If one of those is not finite,
// the sum becomes NaN. So a NaN is worked out again, from its own products alone. `spoilt` holds
// the number of the last patch that had any.
INLINE void report_nans(const Sums *sums, int number, local int *spoilt) {
    bool has_nan = false;
    FOR_EACH (g, WARP_GROUPS)
        FOR_EACH (r, OWN_ROW_BLOCKS)
            FOR_EACH (c, COL_BLOCKS)
                FOR_EACH (i, LANE_ACCUMULATORS) has_nan |= isnan((float)sums->of[g][r][c][i]);
    if (has_nan) atomic_xchg(spoilt, number);
}

INLINE void mend_patch(const Call *call, int number, int first_col, const local int *spoilt,
                       local float *kept, uint item) {
    if (*spoilt != number) return;
    const Walk *walk = &call->own.results;
    Position patch = patch_at(call, number);
    NO_UNROLL
    for (uint i = item; i < walk->places.value * STORED_PIXELS * TILE_N; i += ITEMS) {
        Visit visit = visit_of(walk, (Gait){TILE_N, STORED_PIXELS, true, false}, i / STORED_PIXELS,
                               i % STORED_PIXELS);
        OutputPixel output = output_pixel(call, &patch, &visit.at);
        local float *sum = kept + sum_index(visit.line * walk->width + visit.at.of[0], visit.run);
        if (!isnan(*sum) || !output.inside || first_col + visit.run >= call->n.length) continue;
        Lines lines = lines_of(call, 0, output.index, first_col + visit.run);
        float total = 0;
        NO_UNROLL
        for (int k = 0; k < TILE_K && !isnan(total); k++) total += product_at(call, 0, &lines, k);
        *sum = total;
    }
    sync_group();
}
#endif

typedef struct {
    OutputPixel pixels[STORED_PIXELS];
    real of[STORED_PIXELS][ACC_RUN];
} VisitValues;

#if STORES_ALONG_X
INLINE void write_visit(const Call *call, int col, const VisitValues *values) {
    if (!values->pixels[0].inside) return;
    FOR_EACH (i, ACC_RUN) {
        if (!WHOLE_RUNS && col + i >= call->n.length) continue;
        real along[STORED_PIXELS];
        FOR_EACH (turn, STORED_PIXELS) along[turn] = values->of[turn][i];
        Bits bits = encode_values(along, STORED_PIXELS);
        store_global(d_address(call, values->pixels[0].offset + d_offset(call, 0, 0, col + i)),
                     STORED_PIXELS * D_BITS / 8, words_from(&bits, 0));
    }
}
#else
// A pixel's offset is known, so D is moved there. That spares the divisions of its row.
INLINE void write_visit(const Call *call, int col, const VisitValues *values) {
    FOR_EACH (turn, STORED_PIXELS) {
        Call moved = *call;
        moved.d_tensor.origin += values->pixels[turn].offset;
        if (WHOLE_RUNS) moved.n.length = col + ACC_RUN;
        if (values->pixels[turn].inside) write_run(&moved, (Place){0, 0, col}, values->of[turn]);
    }
}
#endif

INLINE void store_patch(const Call *call, const Position *patch, int first_col,
                        const local kept_t *kept, uint item) {
    const Gait gait = {TILE_N / ACC_RUN, STORED_PIXELS, STORES_INTERLEAVED, STORES_ALONG_X};
    const Walk *walk = &call->own.results;
    NO_UNROLL
    for (uint number = item; number < walk->places.value * gait.runs; number += ITEMS) {
        Visit first = visit_of(walk, gait, number, 0);
        int col = first_col + first.run * ACC_RUN;
        VisitSums sums = read_sums(kept, first.line * walk->width + first.at.of[0],
                                   STORES_ALONG_X ? 1 : walk->sizes[0].value, col - first_col);
        VisitValues values;
        FOR_EACH (turn, STORED_PIXELS) {
            Visit visit = visit_of(walk, gait, number, turn);
            OutputPixel pixel = values.pixels[turn] = output_pixel(call, patch, &visit.at);
            finish_run(call, (Place){0, pixel.inside ? pixel.index : call->m.length, col},
                       sums.of[turn], values.of[turn]);
        }
        if (col < call->n.length) write_visit(call, col, &values);
    }
}

kernel FIXED_GROUP_SIZE void clgemm_main(KERNEL_PARAMETERS) {
    local uchar memory[LOCAL_BYTES] __attribute__((aligned(BANK_BYTES)));
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = get_local_id(0);
    local int *pieces = (local int *)(memory + FILTER_BYTES);
    local kept_t *kept = (local kept_t *)(memory + call.own.a_image.start);
    for (uint i = item; i < PIECE_TABLE_ENTRIES; i += ITEMS) pieces[i] = piece_offset(&call, i);
    local int *spoilt = pieces + PIECE_TABLE_ENTRIES;
    if (item == 0) *spoilt = -1;
    int cells[OWN_ROW_BLOCKS];
    FOR_EACH (r, OWN_ROW_BLOCKS)
        cells[r] =
            cell_offset(&call, first_cell_of(item / WARP) + r * BLOCK_ROWS + item % BLOCK_ROWS);
    Cursor cursor = first_cursor(&call);
    for (Work work; next_work(&call, &cursor, &work);) {
        spread_filter(&call, work.col, memory, item);
        int group = TILE_GROUPS == 1 && call.own.groups == 1 ? 0 : work.col / GROUP_OUTPUTS;
        for (int number = work.row / TILE_M; number < call.own.patch_count;
             number += call.schedule.tiles_m) {
            Position patch = patch_at(&call, number);
            if (call.own.cleared_bytes) {
                clear_local((local uchar *)kept, call.own.cleared_bytes, item);
                sync_group();
            }
            a_stage(&call, &patch, group, 0, memory, item);
            a_prefetch(&call, number + call.schedule.tiles_m, group, 0, item);
            AWAIT_COPIES(0);
            sync_group();
            Sums sums;
            multiply_patch(&call, cells, pieces, memory, item, &sums);
            sync_group();
            keep_sums(&sums, kept, item);
            report_nans(&sums, number, spoilt);
            sync_group();
            mend_patch(&call, number, work.col, spoilt, kept, item);
            store_patch(&call, &patch, work.col, kept, item);
            sync_group();
        }
    }
}
