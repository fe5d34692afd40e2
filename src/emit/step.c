#include "emit/step.h"

#include <stdio.h>
#include <stdlib.h>

void cg_steps_free(cg_steps *steps) {
    for (int i = 0; i < steps->count; i++) cg_text_free(&steps->steps[i].source);
    free(steps->steps);
    free(steps->copies);
    *steps = (cg_steps){0};
}

void cg_steps_reset(cg_steps *steps) { steps->count = steps->product = 0; }

uint64_t cg_step_digest(const cg_step *step) {
    cg_text all = step->source;
    cg_text_add(&all, step->options);
    cg_text_mix(&all, (uint64_t)step->occupancy);
    return all.digest;
}

clgemm_status cg_append_step(cg_builder *builder, cg_step **step) {
    cg_steps *list = builder->steps;
    if (list->count == list->capacity) {
        cg_step *grown = realloc(list->steps, (size_t)(list->capacity + 1) * sizeof *grown);
        if (!grown) return CG_NO_MEMORY();
        list->steps = grown;
        list->capacity++;
    }
    *step = memset(&list->steps[list->count++], 0, sizeof **step);
    (*step)->source.is_digest = list->is_draft;
    return CLGEMM_SUCCESS;
}

clgemm_status cg_append_sibling(cg_builder *builder, const char *kernel, cg_step **step) {
    CG_TRY(cg_append_step(builder, step));
    cg_step *made = *step;
    const cg_step *elder = made - 1;
    *made = *elder;
    made->kernel = kernel;
    made->groups_in_launch = 0;
    if (builder->steps->is_draft) return CLGEMM_SUCCESS;
    made->source = (cg_text){0};
    cg_text_add(&made->source, elder->source.data);
    return cg_text_status(&made->source);
}

clgemm_status cg_note_copy(cg_builder *builder, const cg_copy *copy) {
    cg_steps *list = builder->steps;
    if (list->is_draft) return CLGEMM_SUCCESS;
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
    if (arguments->buffer_count == CG_MAX_BUFFERS) return false;
    arguments->buffers[arguments->buffer_count++] = buffer;
    return true;
}

void cg_add_build_option(cg_step *step, const char *option) {
    size_t used = strlen(step->options);
    snprintf(step->options + used, sizeof step->options - used, "%s%s", used ? " " : "", option);
}
