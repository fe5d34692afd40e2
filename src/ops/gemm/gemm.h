// The matrix product, also batched: A is (batch..., m, k), B (batch..., k, n), D (batch..., m, n).
#ifndef CLGEMM_OPS_GEMM_GEMM_H
#define CLGEMM_OPS_GEMM_GEMM_H

#include "ops/settings.h"

extern const cg_operation cg_gemm;

// Its members, which cg_operation describes.
extern const char *const cg_gemm_words[];
clgemm_status cg_gemm_parse(const cg_settings *settings, clgemm_problem *problem);
void cg_gemm_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied);
cg_form cg_gemm_lower, cg_gemm_pack_a, cg_gemm_pack_b;
// Packs A in the type of D.
cg_form cg_gemm_convert_a;
void cg_gemm_shrink(clgemm_problem *problem, cg_resizing *resizing);
// It serves any operation that lowers to contractions.
clgemm_status cg_make_bare_gemm(const clgemm_problem *normal, const cg_resizing *resizing,
                                clgemm_problem *gemm);
clgemm_status cg_gemm_lower_in_pieces(const clgemm_problem *normal, const int *pieces,
                                      cg_task_list *tasks);
double cg_gemm_share_of_piece(const clgemm_problem *normal, int input, int count);
// Describes a packed input as it is bound: dense, with k adjacent and each line padded.
void cg_gemm_substitute_packed(cg_tensor *tensor, int input);
clgemm_status cg_gemm_prepare_import(clgemm_problem *normal, clgemm_role role,
                                     clgemm_checkpoint checkpoint, cg_form **form);
clgemm_status cg_gemm_resize(clgemm_problem *normal, clgemm_role size, int64_t value);
int64_t cg_gemm_size_of(const clgemm_problem *normal, clgemm_role size);

#endif
