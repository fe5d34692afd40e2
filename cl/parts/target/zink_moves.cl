// Zink moves a vector one element at a time. With elements of 64 bits, that is half as many loads
// and stores. They are taken apart by shifts, since clang would see through as_uint2().
//
// Takes: nothing
// Gives: load_*(), store_*()

#define DEFINE_LONG_MOVES(space)                                                                   \
    INLINE Bits load_longs_##space(const space uchar *from, int bytes) {                           \
        if (bytes < 8) return load_##space(from, bytes);                                           \
        ulong low = *(const space ulong *)from,                                                    \
              high = bytes > 8 ? *(const space ulong *)(from + 8) : 0;                             \
        return bits_of((uint4)((uint)low, (uint)(low >> 32), (uint)high, (uint)(high >> 32)));     \
    }                                                                                              \
    INLINE void store_longs_##space(space uchar *to, int bytes, uint4 words) {                     \
        if (bytes < 8) store_##space(to, bytes, words);                                            \
        if (bytes >= 8) *(space ulong *)to = upsample(words.y, words.x);                           \
        if (bytes > 8) *(space ulong *)(to + 8) = upsample(words.w, words.z);                      \
    }
DEFINE_LONG_MOVES(global)
DEFINE_LONG_MOVES(local)

#define load_global load_longs_global
#define store_global store_longs_global
#define load_local load_longs_local
#define store_local store_longs_local
