#include "ir/einsum_expression.h"

#include <string.h>

bool cg_is_subscript(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

// Takes the letters off the front of `rest`. Any that do not fit stay there.
static void take_letters(cg_span *rest, char *letters) {
    for (int count = 0; count < CG_MOST_SUBSCRIPTS && rest->length && cg_is_subscript(*rest->start);
         rest->length--)
        letters[count++] = *rest->start++;
}

static bool take_mark(cg_span *rest, const char *mark) {
    size_t length = strlen(mark);
    if (rest->length < length || memcmp(rest->start, mark, length) != 0) return false;
    *rest = (cg_span){rest->start + length, rest->length - length};
    return true;
}

static int occurrences(const char *letters, char letter) {
    int count = 0;
    for (; *letters; letters++) count += *letters == letter;
    return count;
}

static int occurrences_in_inputs(const cg_einsum_expression *expression, char letter) {
    return occurrences(expression->of[CLGEMM_A], letter) +
           occurrences(expression->of[CLGEMM_B], letter);
}

static void imply_result(cg_einsum_expression *expression) {
    int count = 0;
    for (char letter = 'A'; letter <= 'z' && count < CG_MOST_SUBSCRIPTS; letter++)
        if (occurrences_in_inputs(expression, letter) == 1)
            expression->of[CLGEMM_D][count++] = letter;
}

clgemm_status cg_einsum_read_expression(cg_span text, cg_einsum_expression *expression) {
    memset(expression, 0, sizeof *expression);
    cg_span rest = text;
    take_letters(&rest, expression->of[CLGEMM_A]);
    bool has_two_inputs = take_mark(&rest, ",");
    take_letters(&rest, expression->of[CLGEMM_B]);
    if (take_mark(&rest, ":") || take_mark(&rest, "->"))
        take_letters(&rest, expression->of[CLGEMM_D]);
    else
        imply_result(expression);
    if (!has_two_inputs || rest.length)
        return CG_INVALID("expr is '%.*s', but must give the letters of two inputs and of the "
                          "result, as in ij,jk:ik",
                          CG_QUOTE(text));
    for (const char *letter = expression->of[CLGEMM_D]; *letter; letter++)
        if (strchr(letter + 1, *letter))
            return CG_INVALID("expr is '%.*s', whose result has index %c twice", CG_QUOTE(text),
                              *letter);
    return CLGEMM_SUCCESS;
}
