// The steps that compute a graph. They are all recorded, then compiled, and only then enqueued, so
// that the device never waits for a compiler. While ggml keeps a graph, its script is run again.
#ifndef GGML_CLGEMM_SCRIPT_H
#define GGML_CLGEMM_SCRIPT_H

#include "backend/kernel.h"
#include "backend/product.h"
#include "backend/table.h"

typedef struct Step Step;

typedef struct {
    cl_mem memory;
    size_t bytes, wanted;
} Pool;

typedef struct {
    Device *device;
    Table kernels, plans; // these and the pools outlast the steps
    Pool scratch, workspace;
    Step *steps;
    size_t count, capacity;
    bool is_incomplete; // the host ran out of memory
} Script;

void script_restart(Script *script);
void script_destroy(Script *script);

void script_launch(Script *script, const Launch *launch);
void script_multiply(Script *script, const Product *product);
// These compile what a later graph will need, and run nothing.
void script_expect_launch(Script *script, const Launch *launch);
void script_expect_product(Script *script, const Product *product);
// Memory that lasts until the end of the graph.
View script_scratch(Script *script, enum ggml_type type, const int64_t ne[GGML_MAX_DIMS]);

enum ggml_status script_prepare(Script *script);
enum ggml_status script_run(const Script *script);

#endif
