// The arguments of a scaled copy or a solve, which src/ir/triangles.h describes, and arithmetic on
// their elements. Only the type is compiled in, so each type has one program for either task.
//
// Takes: AXIS_DIMS
//   IS_COMPLEX  whether number_t is a pair of reals
//   number_t    an element of A, C and D
// Gives: GENERAL, HERMITIAN, TRIANGULAR, UNIT_TRIANGULAR, Matrix, Call, matrix_at(),
// conjugate_if(), real_part(), from_real(), times(), less_product(), reciprocal(), has_alpha()

enum { GENERAL = 0, SYMMETRIC = 1, HERMITIAN = 2, TRIANGULAR = 3, UNIT_TRIANGULAR = 4 };

typedef struct {
    global uchar *data;
    offset_t origin, batch[AXIS_DIMS], row, col; // in elements; a solve's may run backwards
} Matrix;

typedef struct {
    Axis batch;
    int m, n;
    Matrix a, c, d;
    real alpha, alpha_imag, beta;
    int structure, stored, shift, conjugates, written, has_real_diagonal;
    int may_be_idle; // whether a copy changes nothing if A is D and alpha is 1
    offset_t turned_at;
    int pieces; // patches of a copy, or strips of a solve
    Divisor per_matrix, per_row;
} Call;

INLINE global number_t *matrix_at(const Call *call, const Matrix *matrix, int batch) {
    return (global number_t *)matrix->data + matrix->origin +
           axis_offset(&call->batch, matrix->batch, AXIS_DIMS, batch);
}

INLINE bool has_alpha(const Call *call) { return call->alpha != 0 || call->alpha_imag != 0; }

#if IS_COMPLEX
INLINE number_t conjugate_if(bool wanted, number_t z) {
    return (number_t)(z.x, wanted ? -z.y : z.y);
}
INLINE number_t from_real(real x) { return (number_t)(x, 0); }
INLINE number_t real_part(number_t z) { return from_real(z.x); }
INLINE number_t times(number_t a, number_t b) {
    return (number_t)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
INLINE number_t less_product(number_t z, number_t a, number_t b) {
    return (number_t)(z.x - a.x * b.x + a.y * b.y, z.y - a.x * b.y - a.y * b.x);
}

// Smith's method, which squares neither part and so does not overflow early.
INLINE number_t reciprocal(number_t z) {
    bool is_wide = fabs(z.x) >= fabs(z.y);
    real large = is_wide ? z.x : z.y, small = is_wide ? z.y : z.x;
    real ratio = small / large, scale = 1 / (large + small * ratio);
    return is_wide ? (number_t)(scale, -ratio * scale) : (number_t)(ratio * scale, -scale);
}
#else
INLINE number_t conjugate_if(bool wanted, number_t x) { return x; }
INLINE number_t from_real(real x) { return x; }
INLINE number_t real_part(number_t x) { return x; }
INLINE number_t times(number_t a, number_t b) { return a * b; }
INLINE number_t less_product(number_t x, number_t a, number_t b) { return x - a * b; }
INLINE number_t reciprocal(number_t x) { return 1 / x; }
#endif
