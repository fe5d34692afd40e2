#include "backend/table.h"

#include <stdlib.h>
#include <string.h>

static size_t bucket_of(const char *key, size_t bytes) {
    static const uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15;
    uint64_t hash = 0, word = 0;
    for (size_t at = 0; at < bytes; at += sizeof word) {
        memcpy(&word, key + at, sizeof word);
        hash = (hash + word) * GOLDEN_RATIO;
    }
    return (hash >> 32) % TABLE_BUCKETS;
}

Entry *table_entry(Table *table, const void *key, size_t bytes) {
    Entry **bucket = &table->buckets[bucket_of(key, bytes)];
    for (Entry *entry = *bucket; entry; entry = entry->next)
        if (memcmp(entry->key, key, bytes) == 0) return entry;
    Entry *entry = malloc(sizeof *entry + bytes);
    if (!entry) return NULL;
    entry->next = *bucket;
    entry->compiled = NULL;
    memcpy(entry->key, key, bytes);
    table->count++;
    return *bucket = entry;
}

void table_clear(Table *table, void (*destroy)(void *compiled)) {
    for (int i = 0; i < TABLE_BUCKETS; i++)
        while (table->buckets[i]) {
            Entry *entry = table->buckets[i];
            table->buckets[i] = entry->next;
            if (entry->compiled) destroy(entry->compiled);
            free(entry);
        }
    table->count = 0;
}
