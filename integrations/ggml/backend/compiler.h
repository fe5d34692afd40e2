// Compiles plans and kernels side by side, and shows the progress.
#ifndef GGML_CLGEMM_COMPILER_H
#define GGML_CLGEMM_COMPILER_H

#include "backend/device.h"
#include "backend/table.h"

typedef struct {
    Entry *entry;
    bool is_product; // its key is a Problem, and otherwise a Program
} Order;

// The entries must differ. After a failure, no more are started.
bool compile_orders(const Device *device, const Order *orders, int count);

#endif
