/* A small transformer with random weights, whose graph has the nodes of llama.cpp's, in its order.
 */
#ifndef TEST_GGML_TRANSFORMER_H
#define TEST_GGML_TRANSFORMER_H

#include "ggml-backend.h"

enum { WIDTH = 256, LAYERS = 2, CONTEXT = 256, MOST_TOKENS = 64 };

typedef struct {
    enum ggml_type weights, cache;
    int experts;       /* or 0, for a dense model */
    bool has_mixed_up; /* in f16, so that no one product can take both gate and up */
    bool is_like_qwen; /* projections have biases, heads have norms, and values are in Q5_0 */
} transformer_kind;

typedef struct transformer transformer;

/* Each layer lies on its device. All transformers of a kind have the same weights. */
transformer *transformer_create(transformer_kind kind, ggml_backend_dev_t devices[LAYERS]);
void transformer_destroy(transformer *model);
/* Takes `count` further tokens of WIDTH values each. The same count again reuses the graph. */
void transformer_run(transformer *model, int count, const float *in, float *out);
/* Those of the last graph: one for each stretch of nodes on one device. */
int transformer_splits(const transformer *model);

#endif
