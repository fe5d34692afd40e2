#include "runtime/cache/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

cg_hash cg_hash_bytes(cg_hash before, const void *bytes, size_t length) {
    XXH128_hash_t piece = XXH3_128bits(bytes, length);
    const uint64_t both[] = {before.low, before.high, piece.low64, piece.high64};
    XXH128_hash_t all = XXH3_128bits(both, sizeof both);
    return (cg_hash){all.low64, all.high64};
}
