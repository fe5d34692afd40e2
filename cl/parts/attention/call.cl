// The arguments of attention's kernels, in place of base/call.cl. A is Q, B is K and D is the
// output. The query heads that share a key head are its members, and a row is one query of one
// member; so a tile of rows reads each key once for all of them.
//
// Takes: CUTS_GRID
// Gives: Tensor, Place, Call, group_index(), group_count()

// The strides, in elements. With pages, `sequence` leads from one page of K or V to the next.
typedef struct {
    global uchar *data;
    offset_t sequence, head, member, query, key, col;
} Tensor;

// A line of a tensor, or an element of the mask. What is not inside reads as zeros.
typedef struct {
    int sequence, head, member, query, key;
    bool is_inside;
} Place;

typedef struct {
    Axis batch;                             // key heads of all sequences; only its length is bound
    Divisor heads, members;                 // key heads, and the members of each
    int rows, queries, keys;                // of one key head
    int pieces;                             // of work
    Divisor tiles, band, first_band, parts; // see work.cl
    uint first_group, groups;               // as in base/call.cl
    Divisor page_length;
    int pool, is_causal, window;
    float scale, rate, cap, over_cap; // see softmax.cl
    int is_mask_aligned;              // whether its keys lie in aligned vectors of 16 bytes
    global uchar *partials;
    global uchar *counters; // of Hopper's kernel
    ulong token;            // new for each call
    Tensor a_tensor, b_tensor, v_tensor, d_tensor, a_scale_tensor, b_scale_tensor, v_scale_tensor;
    Tensor mask_tensor, sinks_tensor, lengths_tensor, pages_tensor, log_sum_exp_tensor;
} Call;

INLINE uint group_index(const Call *call) {
    return get_group_id(0) + (CUTS_GRID ? call->first_group : 0);
}
INLINE uint group_count(const Call *call) { return CUTS_GRID ? call->groups : get_num_groups(0); }
