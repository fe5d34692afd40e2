// With split keys, each part leaves its sums and its softmax in the workspace. reduce_run()
// merges a row's parts in their order, so the result is the same on each run. The contract is in
// finish_whole.cl.
//
// Takes: D_LENGTH
//   PARTIAL_FLOATS  of one part of a row: its sums in whole vectors, then a vector for its softmax
//   PARTS_TOGETHER  whose loads are in flight at once
// Gives: PARTIAL_RUN, PARTIAL_RUNS, Ending, end_row(), store_sums(), reduce_run()

enum { PARTIAL_RUN = 4, PARTIAL_SOFTMAX = PARTIAL_FLOATS - PARTIAL_RUN };
enum { PARTIAL_RUNS = PARTIAL_SOFTMAX / PARTIAL_RUN };
STATIC_ASSERT(partial_sums_fit, PARTIAL_SOFTMAX >= D_LENGTH && PARTIAL_SOFTMAX % PARTIAL_RUN == 0);

typedef struct {
    global float *partial;
} Ending;

// `row` counts through all key heads and sequences.
INLINE global float *partial_of(const Call *call, long row, int part) {
    return (global float *)call->partials + (row * call->parts.value + part) * PARTIAL_FLOATS;
}

INLINE Ending end_row(const Call *call, const Work *work, int row, Softmax softmax, bool leads) {
    int head = work->sequence * call->heads.value + work->head;
    Ending ending = {partial_of(call, head * call->rows + row, work->part)};
    if (leads)
        *(global float2 *)(ending.partial + PARTIAL_SOFTMAX) =
            (float2)(softmax.peak, softmax.total);
    return ending;
}

INLINE void store_sums(const Call *call, const Ending *ending, int col, const float *sums,
                       int count) {
    const int vector = count < PARTIAL_RUN ? count : PARTIAL_RUN;
    FOR_EACH (first, 8) {
        if (first % vector || first >= count || col + first >= PARTIAL_SOFTMAX) continue;
        Bits bits = no_bits();
        FOR_EACH (i, PARTIAL_RUN) bits.word[i] = i < vector ? as_uint(sums[first + i]) : 0;
        store_global((global uchar *)(ending->partial + col + first), 4 * vector,
                     words_from(&bits, 0));
    }
}

// Takes in several parts, whose loads are all in flight together.
INLINE void merge_parts(const Call *call, const global float *partial, int left, int col,
                        Softmax *softmax, float4 *sum) {
    float2 theirs[PARTS_TOGETHER];
    float4 sums[PARTS_TOGETHER];
    float peak = softmax->peak;
    FOR_EACH (i, PARTS_TOGETHER) {
        const global float *own = partial + min(i, left - 1) * PARTIAL_FLOATS;
        theirs[i] = *(const global float2 *)(own + PARTIAL_SOFTMAX);
        sums[i] = *(const global float4 *)(own + col);
    }
    issue_loads();
    FOR_EACH (i, PARTS_TOGETHER) peak = fmax(peak, theirs[i].x);
    *sum *= raise_peak(call, softmax, peak);
    FOR_EACH (i, PARTS_TOGETHER) {
        if (i >= left || theirs[i].y == 0) continue; // the sums of no keys may hold NaN
        float weight = weight_of(call, theirs[i].x, peak);
        softmax->total += weight * theirs[i].y;
        *sum += weight * sums[i];
    }
}

INLINE void reduce_run(const Call *call, int row, int col) {
    int parts = call->parts.value;
    Softmax softmax = no_keys();
    float4 sum = 0;
    for (int part = 0; part < parts; part += PARTS_TOGETHER)
        merge_parts(call, partial_of(call, row, part), parts - part, col, &softmax, &sum);
    Work work;
    work.sequence = row / call->rows;
    row -= work.sequence * call->rows;
    work.head = take_digit(&work.sequence, call->heads);
    Place place = row_place(call, &work, row);
    const float sums[PARTIAL_RUN] = {sum.x, sum.y, sum.z, sum.w};
    write_outputs(call, &place, col, sums, PARTIAL_RUN,
                  close_softmax(call, &place, softmax, col == 0));
}
