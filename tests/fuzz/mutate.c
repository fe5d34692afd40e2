// Changing bytes at random seldom leaves text valid. These changes keep its words whole, and so
// reach the arithmetic behind the parsers.
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t capacity, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_count, const uint8_t *second,
                                 size_t second_count, uint8_t *out, size_t capacity, unsigned seed);

static unsigned draw(uint64_t *state, size_t choices) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((*state >> 33) % choices);
}

// At or beside a power of two, or the largest size.
static uint64_t draw_number(uint64_t *state) {
    static const unsigned widths[] = {4, 9, 13, 32, 64};
    unsigned bits = draw(state, widths[draw(state, sizeof widths / sizeof *widths)]);
    if (bits == 31) return 2146435072;
    return ((uint64_t)1 << bits) + (draw(state, 2) ? draw(state, 3) : 1) - 1;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t capacity, unsigned seed) {
    uint64_t state = seed;
    size_t start = 1 + draw(&state, count + 1);
    while (start < count && !(isdigit(bytes[start]) && strchr("=x:( ", bytes[start - 1]))) start++;
    size_t end = start;
    while (end < count && isdigit(bytes[end])) end++;
    char number[24];
    size_t length = (size_t)snprintf(number, sizeof number, "%" PRIu64, draw_number(&state));
    if (start >= count || count + length > capacity || draw(&state, 4) == 0)
        return LLVMFuzzerMutate(bytes, count, capacity);
    memmove(bytes + start + length, bytes + end, count - end);
    memcpy(bytes + start, number, length);
    return count - (end - start) + length;
}

// The first input, with one word of the second after it.
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_count, const uint8_t *second,
                                 size_t second_count, uint8_t *out, size_t capacity,
                                 unsigned seed) {
    uint64_t state = seed;
    size_t start = draw(&state, second_count + 1);
    while (start > 0 && second[start - 1] != ' ') start--;
    size_t end = start;
    while (end < second_count && second[end] != ' ') end++;
    if (first_count + 1 + end - start > capacity) return 0;
    memmove(out, first, first_count);
    out[first_count] = ' ';
    memcpy(out + first_count + 1, second + start, end - start);
    return first_count + 1 + end - start;
}
