// Views of a batch of matrices that lie in one of the problem's tensors, or in a temporary.
#ifndef CLGEMM_OPS_LEVEL3_MATRIX_H
#define CLGEMM_OPS_LEVEL3_MATRIX_H

#include "ir/triangles.h"
#include "ops/problem.h"

enum { CG_ROWS, CG_COLS };
// The problem's own batch dimensions come first. This one counts blocks that are cut from a matrix.
enum { CG_BLOCKS_DIM = CG_AXIS_DIMS - 1 };

// Offsets and strides count elements.
typedef struct {
    int role, alignment; // of what holds it
    int64_t origin;
    int64_t size[2], stride[2];
    int64_t batch_size[CG_AXIS_DIMS], batch_stride[CG_AXIS_DIMS];
    cg_structure structure;
    cg_half stored;
    int64_t shift; // see cg_triangles
    bool is_conjugated;
    bool is_expanded; // halfway to each next line lies i times this one; see product.c
} cg_matrix;

// `count` blocks of one size. The first starts at `start`, and each next one `step` further.
typedef struct {
    int64_t start[2], size[2], step[2], count;
} cg_blocks;

cg_matrix cg_matrix_of(const clgemm_problem *normal, int slot);
cg_matrix cg_transposed(cg_matrix matrix);
// Blocks of a matrix that has a structure must step along its diagonal.
cg_matrix cg_blocks_of(cg_matrix matrix, cg_blocks blocks);
// `length` rows or columns, from `first` on.
cg_matrix cg_lines_of(cg_matrix matrix, int dim, int64_t first, int64_t length);
// A dense matrix of the same sizes, with `adjacent` as its fastest dimension, and no role yet.
cg_matrix cg_matrix_like(const cg_matrix *model, clgemm_type type, int adjacent, bool is_expanded);

static inline bool cg_is_adjacent_along(const cg_matrix *matrix, int dim) {
    return matrix->size[dim] <= 1 || matrix->stride[dim] == 1;
}
// The dimension along which its elements lie closer together.
int cg_fastest_dim(const cg_matrix *matrix);
// In the whole batch.
int64_t cg_matrix_elements(const cg_matrix *matrix);
// The elements from its first to its last, gaps included.
int64_t cg_matrix_extent(const cg_matrix *matrix);

#endif
