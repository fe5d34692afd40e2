// The pieces of work of one work-group, which it counts from 0. All its work-items work out the
// first. If it persists, two warps of the producer choose each later one, post it in local memory,
// and load its queries while the consumers are busy with the one before.
//
// Takes: A_LENGTH, A_STAGES, A_WIDTH, HAS_LENGTHS, LINE_PIECE, TILE_M, TILE_N
//   PERSISTS                 whether a work-group takes several pieces
//   POSTS_START, POST_BYTES  in local memory, where each stage of Q has a post
// Gives: LOADERS, steps_of(), key_of(), prepare_posts(), await_piece(), bring_pieces()

enum { LOADERS = 2 * WARP, NO_ROW = -1 };

typedef struct {
    ulong barrier;
    Work work;
} Post;
STATIC_ASSERT(a_post_fits, sizeof(Post) <= POST_BYTES);

// So that the pipeline need not stop for it, a piece without keys has one tile, which is hidden.
INLINE uint steps_of(const Work *work) {
    return max((uint)(work->keys.end - work->keys.begin + TILE_N - 1) / TILE_N, (uint)PERSISTS);
}

INLINE int key_of(const Work *work, int step) { return work->keys.begin + step * TILE_N; }

INLINE local Post *post_of(local uchar *memory, uint piece) {
    return (local Post *)(memory + POSTS_START + (piece - 1) % A_STAGES * POST_BYTES);
}

// A stage of Q is free only when the producers of K and V have read its post too.
INLINE void prepare_posts(local uchar *memory) {
    a_prepare_ring(memory, LOADERS, SLICE_ITEMS / WARP + 2);
    FOR_EACH (stage, A_STAGES) barrier_init(shared_address(post_of(memory, stage + 1)), 1);
}

// False if there is no such piece.
INLINE bool await_piece(local uchar *memory, uint piece, Work *work) {
    if (!PERSISTS) return false;
    barrier_await(shared_address(post_of(memory, piece)), (piece - 1) / A_STAGES % 2);
    *work = post_of(memory, piece)->work;
    return work->row != NO_ROW;
}

#if PERSISTS
// Pieces of one length are dealt out in turn. Others go to the first work-group that is free.
INLINE void post_piece(const Call *call, local uchar *memory, uint piece) {
    bool are_uneven = HAS_LENGTHS || (call->is_causal && call->tiles.value > 1);
    global ulong *taken = counter_at(call, 0);
    if (are_uneven && piece == 1) prime_counter(call, taken, peek_counter(taken));
    a_await_room(memory, piece);
    int index = are_uneven ? group_count(call) + count_of(count_relaxed(taken))
                           : group_count(call) * piece + group_index(call);
    Work work = take_work(call, min(index, call->pieces - 1));
    if (index >= call->pieces) work.row = NO_ROW;
    post_of(memory, piece)->work = work;
    barrier_arrive(shared_address(post_of(memory, piece)));
}

INLINE void load_queries(const Call *call, const Work *work, uint tile, uint loader) {
    enum { ACROSS = 8, DOWN = LOADERS / ACROSS };
    LOOP_HINT("unroll 2")
    for (int line = loader / ACROSS; line < TILE_M; line += DOWN) {
        Place row = row_place(call, work, work->row + line);
        FOR_EVERY (first, A_WIDTH, ACROSS * LINE_PIECE) {
            int col = first + loader % ACROSS * LINE_PIECE;
            if (col < A_WIDTH)
                copy_piece(tile + a_local_offset(line, col),
                           a_address(call, a_offset(call, &row) + col), col < A_LENGTH);
        }
    }
}

INLINE void bring_pieces(const Call *call, local uchar *memory, uint loader) {
    barrier_arrive(a_barrier(memory, 0, true));
    for (uint piece = 1;; piece++) {
        Work work;
        if (loader == 0) post_piece(call, memory, piece);
        sync_warp();
        if (!await_piece(memory, piece, &work)) break;
        load_queries(call, &work, a_stage(memory, piece), loader);
        barrier_arrive_after_copies(a_barrier(memory, piece, true));
    }
    PTX("cp.async.wait_all;" ::: "memory");
}
#else
INLINE void bring_pieces(const Call *call, local uchar *memory, uint loader) {}
#endif
