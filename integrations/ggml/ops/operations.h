// From the nodes of a graph to the steps of a script.
#ifndef GGML_CLGEMM_OPERATIONS_H
#define GGML_CLGEMM_OPERATIONS_H

#include "backend/script.h"

// What a stream has learnt of the model that it runs.
typedef struct {
    // The most tokens that a plan serves, or 0 if no graph has had weights. Such graphs are not
    // expected again in other sizes, so they get plans for their own.
    int64_t most_tokens;
} Model;

bool can_run(const Tensor *node);
// The tokens of a product, or 0 for another node.
int64_t tokens_of(const Tensor *node);
void survey_graph(Model *model, const struct ggml_cgraph *graph);
// A fused step writes its output while it reads the inputs of its first node, which ggml would
// otherwise have freed.
void keep_inputs_of_fusions(const struct ggml_cgraph *graph,
                            struct ggml_backend_graph_optimize_params *params);
bool record_graph(Script *script, const Model *model, const struct ggml_cgraph *graph);

#endif
