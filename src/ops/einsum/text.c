// Reads and writes an einsum's words, as in "expr=ij,jk:ik sizes=j:64,i:32,k:16". The order of the
// sizes is that of the dimensions, and the order of a tensor's letters is that of its memory.
#include "ir/einsum_expression.h"
#include "ops/einsum/einsum.h"

#include <inttypes.h>
#include <string.h>

const char *const cg_einsum_words[] = {"expr", "sizes", NULL};

typedef struct {
    int count;
    char letters[CLGEMM_MAX_RANK + 1];
    int64_t lengths[CLGEMM_MAX_RANK];
} index_list;

static clgemm_status read_index(cg_span item, index_list *indices) {
    if (item.length < 3 || !cg_is_subscript(item.start[0]) || item.start[1] != ':')
        return CG_INVALID("sizes has '%.*s', but lists letters with their sizes, as in i:64,j:32",
                          CG_QUOTE(item));
    if (strchr(indices->letters, item.start[0]))
        return CG_INVALID("sizes has index %c twice", item.start[0]);
    if (indices->count == CLGEMM_MAX_RANK)
        return CG_INVALID("an einsum has at most %d indices", CLGEMM_MAX_RANK);
    indices->letters[indices->count] = item.start[0];
    return cg_parse_integer((cg_span){item.start + 2, item.length - 2}, "the size of an index", 0,
                            CG_MAX_SIZE, &indices->lengths[indices->count++]);
}

// The tensor is dense in the order of its letters. A letter that it has twice takes the diagonal.
static clgemm_status lay_out(const index_list *indices, const char *letters, cg_tensor *tensor) {
    tensor->rank = indices->count;
    for (int index = 0; index < indices->count; index++) {
        tensor->sizes[index] = 1;
        tensor->strides[index] = 0;
    }
    int64_t stride = 1;
    for (size_t i = strlen(letters); i-- > 0;) {
        const char *found = strchr(indices->letters, letters[i]);
        if (!found) return CG_INVALID("expr has index %c, but sizes does not", letters[i]);
        ptrdiff_t index = found - indices->letters;
        tensor->sizes[index] = indices->lengths[index];
        tensor->strides[index] = cg_sum(tensor->strides[index], stride);
        stride = cg_product(stride, cg_max(indices->lengths[index], 1));
    }
    return CLGEMM_SUCCESS;
}

clgemm_status cg_einsum_parse(const cg_settings *settings, clgemm_problem *problem) {
    CG_TRY(cg_setting_required(settings, "expr"));
    CG_TRY(cg_setting_required(settings, "sizes"));
    cg_einsum_expression expression;
    CG_TRY(cg_einsum_read_expression(cg_setting(settings, "expr"), &expression));
    index_list indices = {0};
    cg_span item;
    for (cg_span rest = cg_setting(settings, "sizes"); cg_next_item(&rest, ',', &item);)
        CG_TRY(read_index(item, &indices));
    for (int i = 0; i < CG_EINSUM_TENSORS; i++) {
        int slot = cg_einsum_slots[i];
        CG_TRY(lay_out(&indices, expression.of[slot], &problem->tensors[slot]));
    }
    for (int index = 0; index < indices.count; index++)
        if (cg_einsum_length(problem, index) != indices.lengths[index])
            return CG_INVALID("sizes has index %c, but expr does not", indices.letters[index]);
    return CLGEMM_SUCCESS;
}

static void list_letters(const index_list *indices, const cg_tensor *tensor, char *letters) {
    int order[CLGEMM_MAX_RANK];
    cg_tensor_order(tensor, order);
    for (int i = 0; i < tensor->rank; i++)
        if (tensor->sizes[order[i]] != 1) *letters++ = indices->letters[order[i]];
}

void cg_einsum_print(const clgemm_problem *normal, cg_text *text, clgemm_problem *implied) {
    index_list indices = {.count = normal->tensors[CLGEMM_D].rank};
    for (int index = 0; index < indices.count; index++) {
        indices.letters[index] = (char)('i' + index);
        indices.lengths[index] = cg_einsum_length(normal, index);
    }
    cg_einsum_expression expression = {0};
    for (int i = 0; i < CG_EINSUM_TENSORS; i++) {
        int slot = cg_einsum_slots[i];
        list_letters(&indices, &normal->tensors[slot], expression.of[slot]);
        lay_out(&indices, expression.of[slot], &implied->tensors[slot]);
    }
    cg_text_format(text, " expr=%s,%s:%s", expression.of[CLGEMM_A], expression.of[CLGEMM_B],
                   expression.of[CLGEMM_D]);
    for (int index = 0; index < indices.count; index++)
        cg_text_format(text, "%s%c:%" PRId64, index ? "," : " sizes=", indices.letters[index],
                       indices.lengths[index]);
}
