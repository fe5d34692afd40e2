// For few rows, as in decoding, where the time goes to reading K and V. They come straight into
// registers, once for all the tile's rows. A team of neighbouring work-items takes a key, a piece
// each, so that its loads are adjacent. Each team has its own softmax until the end.
//
// Takes: D_LENGTH, ITEMS, KERNEL_ARGUMENTS, KERNEL_PARAMETERS, LINE_PIECE, LOCAL_BYTES, TILE_M,
// TILE_N
//   TEAM  the work-items that share a key
// Gives: clgemm_main()

enum {
    TEAMS = ITEMS / TEAM,
    TEAM_KEYS = TILE_N / TEAMS, // whose loads are in flight together
    SCORES = TEAM_KEYS * TILE_M,
    // Local memory is a table with a column for each work-item, and then the teams' scores.
    TABLE_PITCH = ITEMS + 1,
    TABLE_FLOATS = (SCORES > LINE_PIECE ? SCORES : LINE_PIECE) * TABLE_PITCH,
};
STATIC_ASSERT(local_memory_fits, 4 * (TABLE_FLOATS + TEAMS * (SCORES + TILE_M)) == LOCAL_BYTES);

typedef struct {
    float query[TILE_M][LINE_PIECE], sums[TILE_M][LINE_PIECE];
    Softmax softmax[TILE_M];
} Rows;

INLINE int key_of(int first, uint item, int turn) { return first + turn * TEAMS + item / TEAM; }
INLINE int col_of(uint item) { return item % TEAM * LINE_PIECE; }

INLINE void multiply_keys(const Call *call, const Place *keys, const b_Piece *pieces,
                          const Rows *rows, local float *table, uint item) {
    FOR_EACH (turn, TEAM_KEYS) {
        float values[LINE_PIECE];
        b_expand(call, &keys[turn], col_of(item), &pieces[turn], values);
        FOR_EACH (r, TILE_M) {
            float product = 0;
            FOR_EACH (i, LINE_PIECE) product += rows->query[r][i] * values[i];
            table[(turn * TILE_M + r) * TABLE_PITCH + item] = product;
        }
    }
}

// The members of a team each add up some of its products.
INLINE void make_scores(const Call *call, const Work *work, float factor, int first,
                        const local float *table, local float *scores, uint item) {
    FOR_EVERY (least, SCORES, TEAM) {
        uint which = least + item % TEAM;
        if (which >= SCORES) continue;
        float product = 0;
        FOR_EACH (i, TEAM) product += table[which * TABLE_PITCH + item / TEAM * TEAM + i];
        Place row = row_place(call, work, work->row + which % TILE_M);
        int key = key_of(first, item, which / TILE_M);
        scores[which] = is_within(visible_keys(call, work, &row), key)
                            ? score_of(call, &row, key, factor, product)
                            : -INFINITY;
    }
}

INLINE void add_values(const Call *call, const Place *keys, const v_Piece *pieces,
                       const local float *scores, Rows *rows, uint item) {
    FOR_EACH (r, TILE_M) {
        float peak = scores[r];
        FOR_EACH (turn, TEAM_KEYS) peak = fmax(peak, scores[turn * TILE_M + r]);
        float shrink = raise_peak(call, &rows->softmax[r], peak);
        FOR_EACH (i, LINE_PIECE) rows->sums[r][i] *= shrink;
    }
    FOR_EACH (turn, TEAM_KEYS) {
        float values[LINE_PIECE];
        v_expand(call, &keys[turn], col_of(item), &pieces[turn], values);
        FOR_EACH (r, TILE_M) {
            float weight = weight_of(call, scores[turn * TILE_M + r], rows->softmax[r].peak);
            rows->softmax[r].total += weight;
            FOR_EACH (i, LINE_PIECE) rows->sums[r][i] += weight * values[i];
        }
    }
}

INLINE void add_tile(const Call *call, const Work *work, float factor, int first, Rows *rows,
                     local float *table, uint item) {
    local float *scores = table + TABLE_FLOATS + item / TEAM * SCORES;
    Place keys[TEAM_KEYS];
    b_Piece key_pieces[TEAM_KEYS];
    v_Piece value_pieces[TEAM_KEYS];
    FOR_EACH (turn, TEAM_KEYS) keys[turn] = key_place(call, work, key_of(first, item, turn));
    FOR_EACH (turn, TEAM_KEYS) b_fetch(&key_pieces[turn], call, &keys[turn], col_of(item));
    FOR_EACH (turn, TEAM_KEYS) v_fetch(&value_pieces[turn], call, &keys[turn], col_of(item));
    issue_loads();
    multiply_keys(call, keys, key_pieces, rows, table, item);
    sync_group();
    make_scores(call, work, factor, first, table, scores, item);
    sync_group();
    add_values(call, keys, value_pieces, scores, rows, item);
}

// Merges the teams in their order. `softmaxes` holds each team's peak and total for this row.
INLINE void store_row(const Call *call, const Work *work, int row, const local float *softmaxes,
                      const local float *table, uint item) {
    if (row >= call->rows) return;
    for (uint col = item; col < (D_LENGTH + LINE_PIECE - 1) / LINE_PIECE * LINE_PIECE;
         col += ITEMS) {
        Softmax softmax = no_keys();
        float sum = 0;
        for (int team = 0; team < TEAMS; team++) {
            Softmax own = {softmaxes[2 * team], softmaxes[2 * team + 1]};
            float2 factors = merge(call, &softmax, own);
            sum =
                sum * factors.x +
                table[col % LINE_PIECE * TABLE_PITCH + team * TEAM + col / LINE_PIECE] * factors.y;
        }
        Ending ending = end_row(call, work, row, softmax, col == 0);
        store_sums(call, &ending, col, &sum, 1);
    }
}

// The loop is rolled, so each turn hands in row 0 and moves the others up.
INLINE void store_rows(const Call *call, const Work *work, Rows *rows, local float *table,
                       uint item) {
    local float *softmaxes = table + TABLE_FLOATS;
    NO_UNROLL
    for (int row = work->row; row < work->row + TILE_M; row++) {
        sync_group();
        FOR_EACH (i, LINE_PIECE) table[i * TABLE_PITCH + item] = rows->sums[0][i];
        if (item % TEAM == 0) {
            softmaxes[item / TEAM * 2] = rows->softmax[0].peak;
            softmaxes[item / TEAM * 2 + 1] = rows->softmax[0].total;
        }
        FOR_EACH (r, TILE_M - 1) {
            rows->softmax[r].peak = rows->softmax[r + 1].peak;
            rows->softmax[r].total = rows->softmax[r + 1].total;
            FOR_EACH (i, LINE_PIECE) rows->sums[r][i] = rows->sums[r + 1][i];
        }
        sync_group();
        store_row(call, work, row, softmaxes, table, item);
    }
}

kernel KERNEL_ATTRIBUTES FIXED_GROUP_SIZE void clgemm_main(KERNEL_PARAMETERS) {
    local float table[LOCAL_BYTES / 4];
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    uint item = (uint)get_local_id(0) % ITEMS;
    Work work = take_work(&call, group_index(&call));
    float factor = score_factor(&call, &work);
    Rows rows;
    FOR_EACH (r, TILE_M) {
        Place row = row_place(&call, &work, work.row + r);
        a_read(&call, &row, col_of(item), rows.query[r]);
        rows.softmax[r] = no_keys();
        FOR_EACH (i, LINE_PIECE) rows.sums[r][i] = 0;
    }
    for (int key = work.keys.begin; key < work.keys.end; key += TILE_N)
        add_tile(&call, &work, factor, key, &rows, table, item);
    store_rows(&call, &work, &rows, table, item);
    closing_barrier();
}
