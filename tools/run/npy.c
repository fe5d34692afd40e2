#include "run/npy.h"

#include "ir/types.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = 6, VERSION_BYTES = 2, HEADER_ALIGNMENT = 64, MOST_QUOTED = 16 };
static const char magic[] = "\x93NUMPY";

static const bool host_is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

// What is left of the header, which is a dictionary in Python's syntax.
typedef struct {
    const unsigned char *at, *end;
} cursor;

static void skip_blanks(cursor *text) {
    while (text->at < text->end && isspace(*text->at)) text->at++;
}

static bool take(cursor *text, const char *token) {
    size_t length = strlen(token);
    skip_blanks(text);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, token, length) != 0)
        return false;
    text->at += length;
    return true;
}

// A longer string is cut short.
static bool take_string(cursor *text, char string[MOST_QUOTED]) {
    if (!take(text, "'") && !take(text, "\"")) return false;
    const unsigned char *close = memchr(text->at, text->at[-1], (size_t)(text->end - text->at));
    if (!close) return false;
    int length = 0;
    for (; length < MOST_QUOTED - 1 && length < close - text->at; length++)
        string[length] = (char)(isprint(text->at[length]) ? text->at[length] : '?');
    string[length] = 0;
    text->at = close + 1;
    return true;
}

// Saturates, so that the check of the element count refuses it.
static bool take_size(cursor *text, int64_t *size) {
    skip_blanks(text);
    const unsigned char *start = text->at;
    for (*size = 0; text->at < text->end && isdigit(*text->at); text->at++)
        *size = *size < INT64_MAX / 10 - 1 ? *size * 10 + (*text->at - '0') : INT64_MAX;
    bool has_digits = text->at > start;
    take(text, "L"); // from Python 2
    return has_digits;
}

static tool_status damaged(const char *part) {
    return TOOL_FAIL("the header is damaged: cannot read %s", part);
}

static tool_status read_shape(cursor *text, tool_shape *shape) {
    if (!take(text, "(")) return damaged("its shape");
    shape->rank = 0;
    for (bool more = true; !take(text, ")"); more = take(text, ",")) {
        int64_t size = 0;
        if (!more || !take_size(text, &size)) return damaged("its shape");
        if (shape->rank == CLGEMM_MAX_RANK)
            return TOOL_FAIL("the array has more than %d dimensions", CLGEMM_MAX_RANK);
        shape->sizes[shape->rank++] = size;
    }
    return TOOL_OK;
}

static tool_status read_dtype(cursor *text, tool_array *array) {
    static const char *const known[] = {"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2",
                                        "u4", "u8", "b1", "V1", "V2", "f1", "c8", "c16"};
    char dtype[MOST_QUOTED] = "";
    if (take(text, "[")) return TOOL_FAIL("the array holds records; save one field of it");
    if (!take_string(text, dtype)) return damaged("its type");
    const char *name = dtype + (dtype[0] && strchr("<>|=", dtype[0]));
    int found = 0;
    while (found < CG_COUNT(known) && strcmp(name, known[found]) != 0) found++;
    if (found == CG_COUNT(known))
        return TOOL_FAIL("the array holds another type ('%s'); only floats of 16 to 64 bits, "
                         "complex64, complex128, integers and booleans are read",
                         dtype);
    array->is_big_endian = dtype[0] == '>' || (dtype[0] != '<' && host_is_big_endian);
    array->item_bytes = (int)strtol(name + 1, NULL, 10);
    array->kind = name[0] == 'b' ? TOOL_UNSIGNED : (tool_kind)name[0];
    if (strcmp(name, "f1") == 0) array->kind = TOOL_RAW;
    return TOOL_OK;
}

static tool_status read_dictionary(cursor text, tool_array *array, bool *is_fortran) {
    enum { DTYPE = 1, ORDER = 2, SHAPE = 4 };
    int seen = 0;
    if (!take(&text, "{")) return damaged("its start");
    for (bool more = true; !take(&text, "}"); more = take(&text, ",")) {
        char key[MOST_QUOTED];
        if (!more || !take_string(&text, key) || !take(&text, ":")) return damaged("a key");
        if (strcmp(key, "descr") == 0) {
            TOOL_TRY(read_dtype(&text, array));
            seen |= DTYPE;
        } else if (strcmp(key, "shape") == 0) {
            TOOL_TRY(read_shape(&text, &array->shape));
            seen |= SHAPE;
        } else if (strcmp(key, "fortran_order") == 0) {
            *is_fortran = take(&text, "True");
            if (!*is_fortran && !take(&text, "False")) return damaged("fortran_order");
            seen |= ORDER;
        } else {
            return TOOL_FAIL("the header has the unknown key '%s'", key);
        }
    }
    if (seen == (DTYPE | ORDER | SHAPE)) return TOOL_OK;
    return TOOL_FAIL("the header lacks one of descr, fortran_order and shape");
}

// False if the sizes are too large for byte offsets.
static bool set_strides(tool_shape *shape, bool is_fortran) {
    int64_t stride = 1;
    for (int i = 0; i < shape->rank; i++) {
        int d = is_fortran ? i : shape->rank - 1 - i;
        shape->strides[d] = stride;
        if (shape->sizes[d] > INT64_MAX / (int64_t)sizeof(double[2]) / stride) return false;
        if (shape->sizes[d]) stride *= shape->sizes[d];
    }
    return true;
}

static tool_status find_header(const unsigned char *file, size_t count, cursor *header) {
    if (count >= 4 && memcmp(file, "PK\3\4", 4) == 0)
        return TOOL_FAIL("this is a zip archive, such as .npz or .pt; save each array with "
                         "numpy.save");
    if (count < MAGIC_BYTES + VERSION_BYTES || memcmp(file, magic, MAGIC_BYTES) != 0)
        return TOOL_FAIL("%s; numpy.save writes one",
                         count ? "this is no .npy file" : "it is empty, so it is no .npy file");
    int version = file[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return TOOL_FAIL("this is version %d of the .npy format; 1 to 3 are read", version);
    size_t start = MAGIC_BYTES + VERSION_BYTES + (version == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t at = start; start <= count && at > MAGIC_BYTES + VERSION_BYTES; at--)
        length = length << 8 | file[at - 1];
    if (count < start || count - start < length)
        return TOOL_FAIL("the file is cut short: it ends within its header");
    *header = (cursor){file + start, file + start + length};
    return TOOL_OK;
}

tool_status tool_npy_parse(const void *bytes, size_t count, tool_array *array) {
    cursor header;
    bool is_fortran = false;
    *array = (tool_array){0};
    TOOL_TRY(find_header(bytes, count, &header));
    TOOL_TRY(read_dictionary(header, array, &is_fortran));
    tool_tuple shape = tool_tuple_of(array->shape.sizes, array->shape.rank);
    if (!set_strides(&array->shape, is_fortran))
        return TOOL_FAIL("the shape %s is too large for any file", shape.text);
    array->data = header.end;
    uint64_t needed = (uint64_t)(tool_array_elements(array) * array->item_bytes);
    uint64_t held = count - (size_t)(array->data - (const unsigned char *)bytes);
    if (held == needed) return TOOL_OK;
    return TOOL_FAIL("the file %s: shape %s takes %" PRIu64 " bytes, but it holds %" PRIu64,
                     held < needed ? "is cut short" : "has more than one array's data", shape.text,
                     needed, held);
}

void tool_npy_header(const tool_array *array, cg_text *file) {
    enum { PREFIX_BYTES = MAGIC_BYTES + VERSION_BYTES + 2 };
    char text[sizeof(tool_tuple) + 64];
    int length =
        snprintf(text, sizeof text, "{'descr': '%c%c%d', 'fortran_order': False, 'shape': %s, }",
                 array->is_big_endian ? '>' : '<', (char)array->kind, array->item_bytes,
                 tool_tuple_of(array->shape.sizes, array->shape.rank).text);
    int padded = ((PREFIX_BYTES + length) / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT - PREFIX_BYTES;
    const unsigned char numbers[] = {1, 0, (unsigned char)padded, (unsigned char)(padded >> 8)};
    cg_text_append(file, magic, MAGIC_BYTES);
    cg_text_append(file, numbers, sizeof numbers);
    cg_text_format(file, "%-*s\n", padded - 1, text);
}

static tool_kind kind_of(const cg_type_info *type) {
    if (!type->is_integer) return type->part ? TOOL_COMPLEX : TOOL_FLOAT;
    return type->lowest < 0 ? TOOL_SIGNED : TOOL_UNSIGNED;
}

// A float that NumPy lacks is saved as f32, and such an integer as the narrowest of its kind.
static clgemm_type saved_type(clgemm_type type) {
    const cg_type_info *own = cg_type(type);
    if (own->is_in_numpy) return type;
    clgemm_type best = own->is_integer ? CLGEMM_S32 : CLGEMM_F32;
    for (clgemm_type other = 1; own->is_integer && (int)other < cg_type_end; other++) {
        const cg_type_info *info = cg_type(other);
        if (info->is_in_numpy && kind_of(info) == kind_of(own) && cg_type_holds(other, type) &&
            info->bits < cg_type(best)->bits)
            best = other;
    }
    return best;
}

tool_array tool_array_for(clgemm_type type, const tool_shape *shape) {
    const cg_type_info *saved = cg_type(saved_type(type));
    tool_array array = {*shape, kind_of(saved), saved->bits / 8, host_is_big_endian, NULL};
    set_strides(&array.shape, false);
    return array;
}

clgemm_type tool_array_type(const tool_array *array) {
    for (clgemm_type type = 1; (int)type < cg_type_end; type++) {
        const cg_type_info *info = cg_type(type);
        if (info->is_in_numpy && kind_of(info) == array->kind &&
            info->bits == 8 * array->item_bytes)
            return type;
    }
    return CLGEMM_NO_TYPE;
}

int64_t tool_array_elements(const tool_array *array) {
    int64_t elements = 1;
    for (int d = 0; d < array->shape.rank; d++) elements *= array->shape.sizes[d];
    return elements;
}

void tool_array_item(const tool_array *array, int64_t offset, void *item) {
    const unsigned char *from = array->data + offset * array->item_bytes;
    bool is_reversed = array->is_big_endian != host_is_big_endian;
    int last_of_part = array->item_bytes / (array->kind == TOOL_COMPLEX ? 2 : 1) - 1;
    for (int i = 0; i < array->item_bytes; i++)
        ((unsigned char *)item)[i] = from[is_reversed ? i ^ last_of_part : i];
}

tool_array tool_array_of_parts(tool_array array) {
    array.kind = TOOL_FLOAT;
    array.item_bytes /= 2;
    for (int d = 0; d < array.shape.rank; d++) array.shape.strides[d] *= 2;
    return array;
}

double tool_array_value(const tool_array *array, int64_t offset) {
    if (array->kind == TOOL_FLOAT) {
        unsigned char item[sizeof(double)];
        double value = 0;
        tool_array_item(array, offset, item);
        clgemm_decode(tool_array_type(array), item, 0, 1, &value);
        return value;
    }
    const unsigned char *from = array->data + offset * array->item_bytes;
    int top = array->is_big_endian ? 0 : array->item_bytes - 1;
    bool is_negative = array->kind == TOOL_SIGNED && from[top] >> 7;
    uint64_t bits = is_negative ? UINT64_MAX : 0;
    for (int i = 0; i < array->item_bytes; i++) bits = bits << 8 | from[top ? top - i : i];
    return is_negative ? -(double)(0 - bits) : (double)bits;
}

tool_tuple tool_tuple_of(const int64_t *values, int count) {
    tool_tuple tuple = {"("};
    size_t at = 1;
    for (int d = 0; d < count; d++)
        at += (size_t)snprintf(tuple.text + at, sizeof tuple.text - at, "%s%" PRId64, d ? ", " : "",
                               values[d]);
    snprintf(tuple.text + at, sizeof tuple.text - at, "%s", count == 1 ? ",)" : ")");
    return tuple;
}
