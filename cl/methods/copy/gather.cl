// Each work-item gathers COPY_BYTES of each of COPY_LINES lines. Neighbours follow whichever axis
// is adjacent in A, so that their reads are too.
//
// Takes: A_K_MAJOR, COPY_BYTES, COPY_K_MAJOR, KERNEL_ARGUMENTS, KERNEL_PARAMETERS
//   COPY_LINES  the lines whose loads are in flight together
// Gives: nothing

enum { PIECES = COPY_BYTES / STORE_BYTES };

kernel void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    // A tile of this schedule is one work-item's share, and its columns are the fast direction.
    for (long tile = get_global_id(0); tile < tile_count(&call); tile += get_global_size(0)) {
        int3 at = locate_tile(&call, tile);
        int line = (COPY_K_MAJOR == A_K_MAJOR ? at.x : at.y) * COPY_LINES;
        int first = (COPY_K_MAJOR == A_K_MAJOR ? at.y : at.x) * PIECE * PIECES;
        uint4 pieces[COPY_LINES][PIECES];
        FOR_EACH (i, COPY_LINES)
            FOR_EACH (p, PIECES)
                pieces[i][p] = gather_piece(&call, at.z, line + i, first + p * PIECE);
        FOR_EACH (i, COPY_LINES)
            FOR_EACH (p, PIECES)
                store_piece(&call, at.z, line + i, first + p * PIECE, pieces[i][p]);
    }
}
