// Copies between a tile of the caller's matrix and its padded form. They touch only the half that
// is used.
#ifndef CLGEMM_COMPAT_HOST_BLAS_STAGING_H
#define CLGEMM_COMPAT_HOST_BLAS_STAGING_H

#include "base/integers.h"
#include "compat/host_blas/tiles.h"

static inline int64_t hb_padded(int64_t length) { return cg_round_up(length, HB_GRAIN); }
static inline size_t hb_padded_bytes(const hb_matrix *tile, clgemm_type type) {
    return (size_t)cg_bytes_of(type, hb_padded(tile->rows) * hb_padded(tile->cols));
}

// The padding is zeros, but for ones on the diagonal of a triangle, so that it can still be solved.
void hb_pack(const hb_matrix *tile, clgemm_type type, char *padded, int threads);
void hb_unpack(const hb_matrix *tile, clgemm_type type, char *padded, int threads);

#endif
