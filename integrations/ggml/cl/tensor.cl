// Rows of tensors, for every kernel. A program holds one kernel, compiled for its tensors' types.
//
// Takes: SERIAL, 1 on a CPU, where a row has one work-item, whose loop the compiler vectorises
//        NAME_type, for each TENSOR(NAME) of the kernel
// Gives: TENSOR(), HAS(), ROW(), REPEATED_ROW(), EACH_ROW(), EACH_COLUMN(), get(), put(), ...

#define INLINE static inline __attribute__((always_inline))

enum Type { none, f32, f16, bf16, i16, i32, i64, q8_0, q4_0 };
enum { BLOCK = 32, SCALE_BYTES = 2 }; // of q8_0 and q4_0

typedef struct {
    global uchar *data;
    ulong step;
    enum Type type;
} Row;

// A row's indices along dimensions 1 to 3.
typedef struct {
    uint i1, i2, i3;
} Place;

INLINE Place place_at(uint i1, uint i2, uint i3) {
    Place place = {i1, i2, i3};
    return place;
}

INLINE Place place_of(uint row, Layout tensor) {
    uint matrix = row / tensor.size1;
    return place_at(row % tensor.size1, matrix % tensor.size2, matrix / tensor.size2);
}

INLINE uint repeated(uint index, uint size) { return index < size ? index : index % size; }

INLINE Place repeated_place(Place at, Layout tensor) {
    return place_at(repeated(at.i1, tensor.size1), repeated(at.i2, tensor.size2),
                    repeated(at.i3, tensor.size3));
}

INLINE uint rows_of(Layout tensor) { return tensor.size1 * tensor.size2 * tensor.size3; }

INLINE Row row_at(global uchar *buffer, Layout tensor, enum Type type, Place at) {
    ulong offset = at.i1 * tensor.stride1 + at.i2 * tensor.stride2 + at.i3 * tensor.stride3;
    Row row = {buffer + tensor.offset + offset, tensor.step, type};
    return row;
}

#define TENSOR(name) global uchar *name##_buffer, Layout name
#define HAS(name) (name##_type != none)
#define ROW(name, place) row_at(name##_buffer, name, name##_type, place)
// The row of a smaller tensor that is broadcast over `place`.
#define REPEATED_ROW(name, place) ROW(name, repeated_place(place, name))

#define EACH_ROW(row, count)                                                                       \
    for (uint row = get_global_id(1); row < (count); row += get_global_size(1))
#if SERIAL
#define EACH_COLUMN(i, count) for (ulong i = 0; i < (count); i++)
#else
#define EACH_COLUMN(i, count) for (uint i = get_global_id(0); i < (count); i += get_global_size(0))
#endif

INLINE ushort to_bf16(float value) {
    uint bits = as_uint(value);
    return isnan(value) ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

INLINE global uchar *block_at(Row row, ulong block) {
    return row.data + block * (SCALE_BYTES + (row.type == q8_0 ? BLOCK : BLOCK / 2));
}

INLINE float get_quantised(Row row, ulong i) {
    global uchar *block = block_at(row, i / BLOCK), *codes = block + SCALE_BYTES;
    uint at = i % BLOCK;
    float scale = vload_half(0, (global half *)block);
    if (row.type == q8_0) return scale * (char)codes[at];
    // The second half of a block is in the high bits.
    return scale * ((codes[at % (BLOCK / 2)] >> (at < BLOCK / 2 ? 0 : 4) & 15) - 8);
}

INLINE int get_int(Row row, ulong i) { return ((global int *)row.data)[i * row.step]; }
INLINE void put_int(Row row, ulong i, int value) { ((global int *)row.data)[i * row.step] = value; }

// Negative indices become too large for any tensor.
INLINE ulong get_index(Row row, ulong i) {
    return row.type == i64 ? ((global long *)row.data)[i * row.step] : get_int(row, i);
}

INLINE float get(Row row, ulong i) {
    switch (row.type) {
    case f32: return ((global float *)row.data)[i * row.step];
    case f16: return vload_half(i * row.step, (global half *)row.data);
    case bf16: return as_float((uint)((global ushort *)row.data)[i * row.step] << 16);
    case i32: return get_int(row, i);
    case q8_0:
    case q4_0: return get_quantised(row, i);
    default: return 0;
    }
}

INLINE void put(Row row, ulong i, float value) {
    switch (row.type) {
    case f16: vstore_half_rte(value, i * row.step, (global half *)row.data); break;
    case bf16: ((global ushort *)row.data)[i * row.step] = to_bf16(value); break;
    case i32: put_int(row, i, value); break;
    default: ((global float *)row.data)[i * row.step] = value;
    }
}

// Keeps the bits where the types are the same.
INLINE void move(Row to, ulong i, Row from, ulong j) {
    if (to.type != from.type)
        put(to, i, get(from, j));
    else if (to.type == f32 || to.type == i32)
        put_int(to, i, get_int(from, j));
    else
        ((global ushort *)to.data)[i * to.step] = ((global ushort *)from.data)[j * from.step];
}

// The sum or the maximum of `value` over a work-group, all of which must call this. It takes two
// levels, since barriers cost more than additions.
INLINE float reduce(float value, bool is_sum, local float *shared) {
#if !SERIAL
    enum { PARTS = 16 };
    uint lane = get_local_id(0), lanes = get_local_size(0);
    shared[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < PARTS) {
        for (uint i = lane + PARTS; i < lanes; i += PARTS)
            value = is_sum ? value + shared[i] : fmax(value, shared[i]);
        shared[lane] = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    value = shared[0];
    for (uint i = 1; i < min(lanes, (uint)PARTS); i++)
        value = is_sum ? value + shared[i] : fmax(value, shared[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return value;
}

INLINE float group_sum(float value, local float *shared) { return reduce(value, true, shared); }
INLINE float group_max(float value, local float *shared) { return reduce(value, false, shared); }
