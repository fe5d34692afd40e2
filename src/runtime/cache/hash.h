#ifndef CLGEMM_RUNTIME_CACHE_HASH_H
#define CLGEMM_RUNTIME_CACHE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t low, high;
} cg_hash;

// `before` is the hash of what came before these bytes; zeros at the start.
cg_hash cg_hash_bytes(cg_hash before, const void *bytes, size_t length);

static inline bool cg_same_hash(cg_hash a, cg_hash b) { return a.low == b.low && a.high == b.high; }

#endif
