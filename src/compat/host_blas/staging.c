#include "compat/host_blas/staging.h"

#include "base/threads.h"

#include <string.h>

// One thread copies at a fraction of the bus's rate, but starting another takes as long as this
// much.
enum { BYTES_FOR_A_THREAD = 2 << 20 };

typedef struct {
    const hb_matrix *tile;
    clgemm_type type;
    char *padded;
    bool packs;
    int shares;
} transfer;

static void pad_column(const transfer *t, int64_t col, char *column) {
    static const double one[2] = {1, 0};
    int64_t rows = col < t->tile->cols ? t->tile->rows : 0;
    memset(column + cg_bytes_of(t->type, rows), 0,
           (size_t)cg_bytes_of(t->type, hb_padded(t->tile->rows) - rows));
    if (t->tile->uplo && col >= t->tile->cols) clgemm_encode(t->type, one, 1, column, (size_t)col);
}

static void move_column(const transfer *t, int64_t col) {
    const hb_matrix *tile = t->tile;
    char *column = t->padded + cg_bytes_of(t->type, col * hb_padded(tile->rows));
    if (t->packs) pad_column(t, col, column);
    if (col >= tile->cols) return;
    int64_t first = tile->uplo == CLGEMM_LOWER ? col : 0;
    int64_t end = tile->uplo == CLGEMM_UPPER ? col + 1 : tile->rows;
    char *own = tile->data + cg_bytes_of(t->type, col * tile->ld + first);
    column += cg_bytes_of(t->type, first);
    memcpy(t->packs ? column : own, t->packs ? own : column,
           (size_t)cg_bytes_of(t->type, end - first));
}

static clgemm_status move_share(void *subject, int share) {
    const transfer *t = subject;
    int64_t cols = hb_padded(t->tile->cols);
    for (int64_t col = cols * share / t->shares; col < cols * (share + 1) / t->shares; col++)
        move_column(t, col);
    return CLGEMM_SUCCESS;
}

static void move(transfer t, int threads) {
    t.shares = (int)cg_ceil_div((int64_t)hb_padded_bytes(t.tile, t.type), BYTES_FOR_A_THREAD);
    cg_in_parallel(threads, t.shares, move_share, &t, NULL);
}

void hb_pack(const hb_matrix *tile, clgemm_type type, char *padded, int threads) {
    move((transfer){tile, type, padded, true, 0}, threads);
}

void hb_unpack(const hb_matrix *tile, clgemm_type type, char *padded, int threads) {
    move((transfer){tile, type, padded, false, 0}, threads);
}
