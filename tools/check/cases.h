// What `clgemm check` runs. A case is one compiled program's worth of features, at several sizes.
#ifndef CLGEMM_TOOL_CASES_H
#define CLGEMM_TOOL_CASES_H

#include "base/text.h"

// Sizes that compile to the same program share a family.
enum {
    CHECK_ALIGNED = 1,   // around whole tiles, in whole vectors
    CHECK_ODD = 2,       // one more and one less, with nothing aligned
    CHECK_PITCHED = 4,   // the same, in lines that start aligned
    CHECK_DEEP = 8,      // enough steps of k to split
    CHECK_WAVES = 16,    // more tiles than the device runs at once
    CHECK_CHANNELS = 32, // convolutions: whole vectors of channels
    CHECK_ODD_CHANNELS = 64,
    CHECK_DEPTHWISE = 128,
    CHECK_GROUPS_OF_4 = 256,
    CHECK_ATTENTION = 512 // queries and keys around the tile's edges
};

typedef struct {
    const char *name;
    const char *problem; // without sizes; its words come after the type's, and so override them
    unsigned families;
    const char *recipe; // or NULL
    bool runs_without;  // whether the case is still worth running if the entry rejects `recipe`
    int least_k;        // added to every k, so that there are several blocks of scales
} check_case;

typedef struct {
    const char *words;
    const char *multiplies; // those that take this type as it is stored
} check_type;

// In order of importance.
extern const check_case check_cases[];
extern const int check_case_count;
enum { CHECK_TYPES = 10, CHECK_ATTENTION_TYPES = 3 }; // attention takes the first few
extern const check_type check_types[CHECK_TYPES];

// An entry's tile along the problem's m, n and k, and how many tiles the device runs at once.
typedef struct {
    int64_t m, n, k, slots;
} check_tile;

// Appends the size words of the case's size number `index`; false if it has no more.
bool check_add_size(const check_case *which, check_tile tile, int index, cg_text *text);

#endif
