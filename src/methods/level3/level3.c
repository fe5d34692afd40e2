#include "methods/level3/level3.h"

#include "parts/view.h"

enum {
    // On a GPU.
    COPY_ITEMS = 128,
    STEP_ROWS = 16,
    ITEM_COLS = 2,
    MOST_ITEMS_ACROSS = 8,
    SOLVE_LOCAL_BYTES = 22 << 10,
    GROUPS_FOR_EACH_UNIT = 32,
    // On a CPU.
    STRIP_ROW_BYTES = 256,
    CPU_GROUPS_FOR_EACH_UNIT = 4
};

typedef struct {
    const char *file;
    int piece[2]; // the rows and columns of a patch or a strip
    int items, pieces_in_group;
} kernel_shape;

static clgemm_type type_of(const cg_task *task) { return task->operands[CLGEMM_D].type; }

static bool solves_in_groups(const cg_facts *facts) {
    return facts->kind != CG_KIND_CPU && facts->max_group >= STEP_ROWS &&
           facts->local_bytes >= SOLVE_LOCAL_BYTES;
}

static kernel_shape shape_of(const cg_facts *facts, const cg_task *task) {
    int order = cg_solve_order(type_of(task));
    if (task->kind == CG_TASK_SCALED_COPY) {
        int items = (int)cg_min(COPY_ITEMS, facts->max_group);
        return facts->kind == CG_KIND_CPU ? (kernel_shape){"copy", {16, 128}, 1, 1}
                                          : (kernel_shape){"copy", {8, 1}, items, items};
    }
    if (!solves_in_groups(facts))
        return (kernel_shape){
            "solve_in_vectors", {order, (int)cg_elements_in(type_of(task), STRIP_ROW_BYTES)}, 1, 1};
    int across = MOST_ITEMS_ACROSS;
    while (across * STEP_ROWS > facts->max_group) across /= 2;
    return (kernel_shape){"solve_in_groups", {order, across * ITEM_COLS}, across * STEP_ROWS, 1};
}

static void write_prelude(const cg_emitter *emitter, const cg_task *task,
                          const kernel_shape *shape) {
    bool is_double = cg_real_type(type_of(task)) == CLGEMM_F64;
    bool is_complex = cg_is_complex(type_of(task));
    const char *real = is_double ? "double" : "float";
    if (is_double) cg_text_add(emitter->source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    cg_text_format(emitter->source,
                   "#define offset_t long\n#define real %s\n#define number_t %s%s\n", real, real,
                   is_complex ? "2" : "");
    cg_define(emitter, "IS_COMPLEX", is_complex);
    cg_define(emitter, "AXIS_DIMS", CG_AXIS_DIMS);
    cg_define(emitter, "GENERATION", emitter->facts->generation);
    cg_define(emitter, "OPERAND_BITS", clgemm_type_bits(cg_real_type(type_of(task))));
    cg_define(emitter, "A_VECTOR", 1);
    if (task->kind == CG_TASK_SCALED_COPY) {
        cg_define(emitter, "PATCH_ROWS", shape->piece[0]);
        cg_define(emitter, "PATCH_COLS", shape->piece[1]);
        return;
    }
    cg_define(emitter, "SOLVE_ORDER", shape->piece[0]);
    cg_define(emitter, "STRIP_COLS", shape->piece[1]);
    cg_define(emitter, "STEP_ROWS", STEP_ROWS);
    cg_define(emitter, "ITEM_COLS", ITEM_COLS);
    cg_text_format(emitter->source, "#define reals_t %s16\n", real);
}

// The solve kernels know only lower triangles. An upper one is lower when its rows and columns, and
// the rows of D, are taken from last to first.
static void bind_matrix(cg_binder *binder, const cg_task *task, int slot) {
    const cg_operand *operand = &task->operands[task->operands[slot].type ? slot : CLGEMM_D];
    const char *name = cg_slot_name(slot);
    int64_t strides[] = {operand->stride[CG_M][0], operand->stride[CG_N][0]};
    int64_t origin = 0;
    bool is_backwards = task->kind == CG_TASK_SOLVE && task->triangles.stored == CG_UPPER;
    for (int dim = 0; is_backwards && dim < (slot == CLGEMM_A ? 2 : 1); dim++) {
        origin += (task->contraction->axes[CG_M].length - 1) * strides[dim];
        strides[dim] = -strides[dim];
    }
    cg_bind_buffer(cg_at(binder, "%s.data", name), name, operand->role, operand->base);
    cg_bind_long(cg_at(binder, "%s.origin", name), origin);
    cg_bind_long(cg_at(binder, "%s.row", name), strides[0]);
    cg_bind_long(cg_at(binder, "%s.col", name), strides[1]);
    for (int d = 0; d < CG_AXIS_DIMS; d++)
        cg_bind_long(cg_at(binder, "%s.batch[%d]", name, d), operand->stride[CG_BATCH][d]);
}

static bool may_be_idle(const cg_task *task) {
    const cg_triangles *triangles = &task->triangles;
    return triangles->structure == CG_GENERAL && !triangles->conjugates &&
           !triangles->has_real_diagonal && !triangles->turned_at &&
           !task->operands[CLGEMM_C].type &&
           memcmp(task->operands[CLGEMM_A].stride, task->operands[CLGEMM_D].stride,
                  sizeof task->operands->stride) == 0;
}

static void bind_triangles(cg_binder *binder, const cg_task *task) {
    const cg_triangles *triangles = &task->triangles;
    cg_bind_int(cg_at(binder, "structure"), triangles->structure);
    cg_bind_int(cg_at(binder, "stored"), triangles->stored);
    cg_bind_int(cg_at(binder, "shift"), triangles->shift);
    cg_bind_int(cg_at(binder, "conjugates"), triangles->conjugates);
    cg_bind_int(cg_at(binder, "written"), triangles->written);
    cg_bind_int(cg_at(binder, "has_real_diagonal"), triangles->has_real_diagonal);
    cg_bind_int(cg_at(binder, "may_be_idle"), may_be_idle(task));
    cg_bind_long(cg_at(binder, "turned_at"), triangles->turned_at);
}

static int64_t pieces_along(const cg_task *task, const kernel_shape *shape, int axis) {
    return cg_ceil_div(task->contraction->axes[axis].length, shape->piece[axis - CG_M]);
}

static int64_t count_pieces(const cg_task *task, const kernel_shape *shape) {
    return cg_product(pieces_along(task, shape, CG_M) * pieces_along(task, shape, CG_N),
                      task->contraction->axes[CG_BATCH].length);
}

static void write_arguments(const cg_emitter *emitter, const cg_task *task,
                            const kernel_shape *shape) {
    const cg_axis *axes = task->contraction->axes;
    cg_binder binder = cg_begin_binding(emitter);
    cg_arguments *arguments = &emitter->step->arguments;
    arguments->scalars_are_double = cg_real_type(type_of(task)) == CLGEMM_F64;
    cg_bind_axis(&binder, "batch", &axes[CG_BATCH]);
    cg_bind_int(cg_at(&binder, "m"), axes[CG_M].length);
    cg_bind_int(cg_at(&binder, "n"), axes[CG_N].length);
    bind_matrix(&binder, task, CLGEMM_A);
    if (task->kind == CG_TASK_SCALED_COPY) bind_matrix(&binder, task, CLGEMM_C);
    bind_matrix(&binder, task, CLGEMM_D);
    arguments->scalar_at[CG_ALPHA] = cg_bind_real(cg_at(&binder, "alpha"), 0);
    arguments->scalar_at[CG_ALPHA_IMAG] = cg_bind_real(cg_at(&binder, "alpha_imag"), 0);
    arguments->scalar_at[CG_BETA] = cg_bind_real(cg_at(&binder, "beta"), 0);
    bind_triangles(&binder, task);
    cg_bind_int(cg_at(&binder, "pieces"), count_pieces(task, shape));
    cg_bind_divisor(cg_at(&binder, "per_matrix"),
                    pieces_along(task, shape, CG_M) * pieces_along(task, shape, CG_N));
    cg_bind_divisor(cg_at(&binder, "per_row"), pieces_along(task, shape, CG_N));
    cg_end_binding(&binder);
}

clgemm_status cg_append_level3(cg_builder *builder, const cg_task *task) {
    static const cg_method method = {.name = "level3"};
    static const cg_kernel kernel = {.takes_any_grid = true};
    const cg_facts *facts = builder->facts;
    if (cg_real_type(type_of(task)) == CLGEMM_F64 && !cg_can(facts, CG_HAS_F64))
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the problem has f64 data, but %s has no f64",
                       facts->name);
    kernel_shape shape = shape_of(facts, task);
    int64_t pieces = count_pieces(task, &shape);
    if (pieces > INT32_MAX / 2)
        return CG_FAIL(CLGEMM_UNSUPPORTED, "the matrices are too large to copy or solve");
    cg_design design = {.recipe = {.method = &method}, .items = shape.items};
    int64_t most = (int64_t)facts->units *
                   (facts->kind == CG_KIND_CPU ? CPU_GROUPS_FOR_EACH_UNIT : GROUPS_FOR_EACH_UNIT);
    design.schedule.groups = cg_min(cg_ceil_div(pieces, shape.pieces_in_group),
                                    cg_min(most, cg_widest_grid(facts) / shape.items));
    cg_emitter emitter;
    CG_TRY(cg_begin_kernel(builder, task->contraction, &design, &kernel, &emitter));
    write_prelude(&emitter, task, &shape);
    cg_add_part(&emitter, "base/core");
    cg_add_own(&emitter, "call");
    write_arguments(&emitter, task, &shape);
    cg_add_own(&emitter, shape.file);
    return cg_text_status(emitter.source);
}
