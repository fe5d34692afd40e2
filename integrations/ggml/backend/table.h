// What a stream has compiled, found by the bytes of its description.
#ifndef GGML_CLGEMM_TABLE_H
#define GGML_CLGEMM_TABLE_H

#include <stddef.h>
#include <stdint.h>

typedef struct Entry {
    struct Entry *next;
    void *compiled; // NULL until it has been
    uint64_t key[];
} Entry;

enum { TABLE_BUCKETS = 512 };

typedef struct {
    Entry *buckets[TABLE_BUCKETS];
    int count;
} Table;

// Adds the key if it is new. All keys of a table have one size, in whole words and without padding.
// NULL if the host is out of memory.
Entry *table_entry(Table *table, const void *key, size_t bytes);
void table_clear(Table *table, void (*destroy)(void *compiled));

#endif
