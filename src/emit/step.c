#include "emit/step.h"

#include <stdio.h>
#include <stdlib.h>

void cg_steps_free(cg_steps *steps) {
    for (int i = 0; i < steps->count; i++) cg_text_free(&steps->steps[i].source);
    free(steps->steps);
    free(steps->copies);
    *steps = (cg_steps){0};
}

clgemm_status cg_append_step(cg_builder *builder, cg_step **step) {
    cg_steps *list = builder->steps;
    cg_step *grown = realloc(list->steps, (size_t)(list->count + 1) * sizeof *grown);
    if (!grown) return CG_NO_MEMORY();
    list->steps = grown;
    *step = memset(&grown[list->count++], 0, sizeof *grown);
    return CLGEMM_SUCCESS;
}

clgemm_status cg_append_sibling(cg_builder *builder, const char *kernel, int64_t groups,
                                int items) {
    cg_step *step = NULL;
    CG_TRY(cg_append_step(builder, &step));
    const cg_step *elder = step - 1;
    *step = *elder;
    step->source = (cg_text){0};
    cg_text_add(&step->source, elder->source.data);
    step->kernel = kernel;
    step->groups = (size_t)groups;
    step->items = (size_t)items;
    return cg_text_status(&step->source);
}

clgemm_status cg_note_copy(cg_builder *builder, const cg_copy *copy) {
    cg_steps *list = builder->steps;
    cg_copy *grown = realloc(list->copies, (size_t)(list->copy_count + 1) * sizeof *grown);
    if (!grown) return CG_NO_MEMORY();
    list->copies = grown;
    grown[list->copy_count++] = *copy;
    return CLGEMM_SUCCESS;
}

int64_t cg_ask_for_temporary(cg_builder *builder, int64_t bytes) {
    int64_t offset = builder->workspace_bytes;
    builder->workspace_bytes = cg_sum(offset, cg_room_for(bytes));
    return offset;
}

void cg_add_build_option(cg_step *step, const char *option) {
    size_t used = strlen(step->options);
    snprintf(step->options + used, sizeof step->options - used, "%s%s", used ? " " : "", option);
}
