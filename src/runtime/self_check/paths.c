#include "runtime/self_check/paths.h"

#include "parts/paths.h"
#include "parts/row_sums.h"

static cg_paths of_row_sums(const cg_contraction *seen, const cg_design *design) {
    cg_paths paths = 0;
    for (int input = CLGEMM_A; input <= CLGEMM_B; input++) {
        if (!cg_has(seen, cg_sums_of(input))) continue;
        bool has_parts = cg_parts_of_row_sums(design, input) > 1;
        paths |=
            cg_path_if(design->row_sums[input].ways > 1, CG_PATH_ROW_SUM_WAYS + input) |
            cg_path_if(true, (has_parts ? CG_PATH_ROW_SUM_PARTS : CG_PATH_ROW_SUM_WHOLE) + input);
    }
    return paths;
}

cg_paths cg_paths_of_product(const cg_contraction *seen, const cg_design *design) {
    const cg_method *method = design->recipe.method;
    if (method->task != CG_TASK_CONTRACTION)
        return cg_path_if(true, CG_PATH_ANY); // one check takes all
    return cg_path_if(true, CG_PATH_ANY) | of_row_sums(seen, design) |
           cg_path_if(cg_is_cut(design) && cg_whole_grid(design) > 1, CG_PATH_LATER_LAUNCH) |
           (method->paths ? method->paths : cg_usual_paths)(seen, design);
}

// A work-item gathers vectors of a line.
static cg_paths of_copy(const cg_copy *copy) {
    const cg_contraction *contraction = &copy->contraction;
    int vector = CG_DEFAULT_ALIGNMENT * 8 / clgemm_type_bits(contraction->operands[CLGEMM_D].type);
    return cg_paths_along(CG_K, contraction->axes[copy->to_k_major ? CG_K : CG_M].length, vector,
                          1);
}

cg_paths cg_paths_of_step(const cg_steps *steps, int index, cg_paths product) {
    if (index < steps->copy_count)
        return cg_path_if(true, CG_PATH_ANY) | of_copy(&steps->copies[index]);
    if (index == steps->product) return product;
    // The product's paths include those of any other kernel in its program.
    const char *source = steps->steps[index].source.data;
    return cg_path_if(strcmp(source, steps->steps[steps->product].source.data) != 0, CG_PATH_ANY);
}
