// Compiles and checks a scheme's kernels, by making an ordinary plan for each of its witnesses.
#ifndef CLGEMM_RUNTIME_RANGES_WITNESSES_H
#define CLGEMM_RUNTIME_RANGES_WITNESSES_H

#include "runtime/ranges/scheme.h"

// Gives the scheme its kernels, and its draft's plan what they demand of buffers. `first` gets the
// plan of the first witness. If a kernel fails, `culprit` gets its recipe.
clgemm_status cg_build_witnesses(clgemm_context *context, const cg_job *most, cg_scheme *scheme,
                                 clgemm_plan **first, const cg_recipe **culprit);
// Releases the kernels that the scheme has been given.
void cg_release_kernels(cg_kernel_set *kernels);

#endif
