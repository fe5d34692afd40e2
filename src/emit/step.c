#include "emit/step.h"

#include <stdio.h>
#include <stdlib.h>

void cg_steps_free(cg_steps *steps) {
    for (int i = 0; i < steps->count; i++) {
        cg_text_free(&steps->steps[i].source);
        free(steps->steps[i].arguments.buffers);
    }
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

clgemm_status cg_append_sibling(cg_builder *builder, const char *kernel, cg_step **step) {
    CG_TRY(cg_append_step(builder, step));
    cg_step *made = *step;
    const cg_step *elder = made - 1;
    *made = *elder;
    made->kernel = kernel;
    made->groups_in_launch = 0;
    made->source = (cg_text){0};
    made->arguments.buffer_count = 0;
    made->arguments.buffers = NULL;
    for (int i = 0; i < elder->arguments.buffer_count; i++)
        if (!cg_add_buffer(&made->arguments, elder->arguments.buffers[i])) return CG_NO_MEMORY();
    cg_text_add(&made->source, elder->source.data);
    return cg_text_status(&made->source);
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

bool cg_add_buffer(cg_arguments *arguments, cg_buffer_argument buffer) {
    cg_buffer_argument *grown =
        realloc(arguments->buffers, (size_t)(arguments->buffer_count + 1) * sizeof *grown);
    if (!grown) return false;
    arguments->buffers = grown;
    grown[arguments->buffer_count++] = buffer;
    return true;
}

void cg_add_build_option(cg_step *step, const char *option) {
    size_t used = strlen(step->options);
    snprintf(step->options + used, sizeof step->options - used, "%s%s", used ? " " : "", option);
}
