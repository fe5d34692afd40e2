// The table of operations.
#include "ops/attention/attention.h"
#include "ops/conv/conv.h"
#include "ops/einsum/einsum.h"
#include "ops/gemm/gemm.h"
#include "ops/level3/level3.h"

static const cg_operation *const operations[] = {
    &cg_gemm,   &cg_conv,  &cg_attention_operation,
    &cg_einsum, &cg_gemmt, &cg_syrk,
    &cg_herk,   &cg_syr2k, &cg_her2k,
    &cg_symm,   &cg_hemm,  &cg_trmm,
    &cg_trsm,
};

const cg_operation *cg_operation_at(int index) {
    return index < CG_COUNT(operations) ? operations[index] : NULL;
}

const cg_operation *cg_find_operation(clgemm_operation value) {
    for (int i = 0; i < CG_COUNT(operations); i++)
        if (value >= operations[i]->first && value <= operations[i]->last) return operations[i];
    return NULL;
}

const cg_operation *cg_complex_row(const cg_operation *operation) {
    return operation == &cg_gemm ? &cg_complex_gemm : operation;
}
