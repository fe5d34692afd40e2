// clgemm run: one problem, on random data or on .npy files.
#include "common/buffers.h"
#include "common/problems.h"
#include "ir/level3.h"
#include "run/request.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    tool_session session;
    bool checks, times, guards;
    const run_request *request; // NULL for random data
} runner;

static tool_status print_problem(const runner *r, const clgemm_problem *problem) {
    size_t length = 0;
    TOOL_TRY(tool_library(clgemm_problem_text(problem, NULL, 0, &length)));
    char *text = malloc(length + 1);
    if (!text) return TOOL_NO_MEMORY();
    tool_status status = tool_library(clgemm_problem_text(problem, text, length + 1, NULL));
    if (status == TOOL_OK) printf("problem  %s\ndevice   %s\n", text, r->session.device.name);
    free(text);
    return status;
}

static tool_status check(const tool_buffers *buffers) {
    tool_verdict verdict;
    tool_progress("checking");
    TOOL_TRY(tool_buffers_verify(buffers, TOOL_EFFORT_CAREFUL, &verdict));
    tool_progress_clear();
    printf("check    passed: %" PRId64 " of %" PRId64 " values compared, relative error %.1e\n",
           verdict.checked, verdict.total, verdict.error);
    return TOOL_OK;
}

static tool_status run_calls(const tool_buffers *buffers, const clgemm_plan *plan, int calls) {
    for (int i = 0; i < calls; i++) TOOL_TRY(tool_buffers_enqueue(buffers, plan));
    return tool_opencl(clFinish(buffers->session->queue), "clFinish");
}

// Rounds grow until one is long enough to time; the shorter ones are its warm-up.
static tool_status time_calls(const tool_buffers *buffers, const clgemm_plan *plan) {
    enum { MOST_CALLS = 4096 };
    const double enough_seconds = 0.1;
    tool_progress("timing");
    for (int calls = 1;; calls *= 2) {
        double start = tool_seconds();
        TOOL_TRY(run_calls(buffers, plan, calls));
        double seconds = tool_seconds() - start;
        if (seconds < enough_seconds && calls < MOST_CALLS) continue;
        tool_progress_clear();
        printf("time     %.3f ms, %.1f GFLOP/s, over %d call%s\n", 1e3 * seconds / calls,
               tool_model_flops(buffers->model) * calls / seconds / 1e9, calls,
               calls == 1 ? "" : "s");
        return TOOL_OK;
    }
}

static tool_status save(const tool_buffers *buffers, const run_operand *operand, int slot) {
    const tool_tensor *tensor = &buffers->model->tensors[slot];
    tool_tuple shape = tool_tuple_of(operand->shape.sizes, operand->shape.rank);
    if (!operand->path) {
        printf("result   %s %s, not saved: -o names a file for it\n",
               clgemm_type_name(tensor->type), shape.text);
        return TOOL_OK;
    }
    unsigned char *bytes = malloc(tensor->bytes + 1);
    if (!bytes) return TOOL_NO_MEMORY();
    tool_status status =
        tensor->bytes ? tool_buffers_read(buffers, slot, 0, tensor->bytes, bytes) : TOOL_OK;
    if (status == TOOL_OK) status = run_save(operand, tensor, buffers->model->rank, bytes);
    if (status == TOOL_OK)
        printf("wrote    %s: %s %s\n", operand->path, clgemm_type_name(tensor->type), shape.text);
    free(bytes);
    return status;
}

static tool_status use_plan(const runner *r, tool_buffers *buffers, const clgemm_plan *plan) {
    const char *recipe = clgemm_plan_recipe(plan);
    if (*recipe) printf("recipe   %s\n", recipe);
    if (clgemm_plan_fallback(plan)) printf("fallback %s\n", clgemm_plan_fallback(plan));
    TOOL_TRY(tool_buffers_prepare(buffers, plan));
    const tool_tensor *tensors = buffers->model->tensors;
    if (r->request && (tensors[CLGEMM_ROW_ENDS].type || tensors[CLGEMM_D_ROWS].type ||
                       cg_writes_triangle(buffers->model->operation)))
        TOOL_TRY(tool_buffers_clear(buffers, CLGEMM_D));
    tool_progress("running");
    TOOL_TRY(run_calls(buffers, plan, 1));
    tool_progress_clear();
    if (r->checks) TOOL_TRY(check(buffers));
    if (r->times && clgemm_plan_launch_count(plan)) TOOL_TRY(time_calls(buffers, plan));
    // D goes last, so that it stays as it was if another file cannot be written.
    for (int slot = TOOL_SLOTS - 1; r->request && slot >= CLGEMM_D; slot--)
        if (tool_is_output(slot) && buffers->model->tensors[slot].type)
            TOOL_TRY(save(buffers, &r->request->operands[slot], slot));
    return TOOL_OK;
}

// The plan comes before the buffers, since a compiler that runs out of memory aborts.
static tool_status run_model(const runner *r, const tool_model *model) {
    tool_buffers buffers = {0};
    clgemm_plan *plan = NULL;
    TOOL_TRY(print_problem(r, model->problem));
    TOOL_TRY(tool_buffers_require_room(&r->session, model));
    tool_progress("planning; a new kernel takes some seconds to compile");
    tool_status status =
        tool_library(clgemm_plan_create(r->session.context, model->problem, NULL, &plan));
    tool_progress_clear();
    if (status == TOOL_OK) status = tool_buffers_create(&r->session, model, r->guards, &buffers);
    if (status == TOOL_OK) status = use_plan(r, &buffers, plan);
    clgemm_plan_destroy(plan);
    tool_buffers_free(&buffers);
    return status;
}

static tool_status run_random(const tool_arguments *arguments, runner *r) {
    tool_problems problems;
    int64_t seed = 1;
    TOOL_TRY(tool_option_integer(arguments, "--seed", 0, INT64_MAX, &seed));
    TOOL_TRY(tool_problems_read(arguments, &problems));
    tool_status status = tool_session_open(arguments, &r->session);
    for (int i = 0; i < problems.count && status == TOOL_OK; i++) {
        tool_model model;
        if (i) printf("\n");
        status = tool_model_create(problems.items[i].problem, (uint64_t)seed, &model);
        if (status != TOOL_OK) break;
        status = run_model(r, &model);
        tool_model_free(&model);
    }
    tool_problems_free(&problems);
    return status;
}

// The reference needs the inputs as doubles, which take much memory and so are made on demand.
static tool_status decode_for_reference(tool_tensor *tensor) {
    tensor->period = (size_t)cg_elements_in(tensor->type, (int64_t)tensor->bytes);
    tensor->values =
        calloc((tensor->period + 1) * (size_t)cg_parts_of(tensor->type), sizeof *tensor->values);
    if (!tensor->values) return TOOL_NO_MEMORY();
    return tool_library(
        clgemm_decode(tensor->type, tensor->pattern, 0, tensor->period, tensor->values));
}

static tool_status load_inputs(run_request *request, tool_model *model, bool decodes) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++) {
        run_operand *operand = &request->operands[slot];
        int64_t rounded = 0;
        if (!operand->path || tool_is_output(slot)) continue;
        tool_progress("reading %s", operand->path);
        TOOL_TRY(run_load(operand, &model->tensors[slot], model->rank, &rounded));
        cg_text_free(&operand->file);
        if (decodes) TOOL_TRY(decode_for_reference(&model->tensors[slot]));
        tool_progress_clear();
        if (rounded)
            printf("rounded  %" PRId64 " of the %" PRId64 " values in %s, to %s\n", rounded,
                   tool_array_elements(&operand->array), operand->path,
                   clgemm_type_name(operand->type));
    }
    return TOOL_OK;
}

static bool may_be_inexact(const run_request *request) {
    for (int slot = 0; slot < TOOL_SLOTS; slot++)
        if (request->operands[slot].may_be_inexact) return true;
    return false;
}

static tool_status run_arrays(const tool_arguments *arguments, runner *r) {
    run_request request;
    clgemm_problem *problem = NULL;
    tool_model model = {0};
    tool_status status = run_request_read(arguments, &request);
    if (status == TOOL_OK) status = run_make_problem(&request, &problem);
    if (status == TOOL_OK) status = tool_model_describe(problem, &model);
    if (status == TOOL_OK)
        status = load_inputs(&request, &model, r->checks || may_be_inexact(&request));
    for (int slot = 0; slot < TOOL_SLOTS && status == TOOL_OK; slot++)
        if (request.operands[slot].may_be_inexact)
            status = run_require_exact(&request.operands[slot], &model, slot);
    if (status == TOOL_OK) status = tool_session_open(arguments, &r->session);
    r->request = &request;
    if (status == TOOL_OK) status = run_model(r, &model);
    r->request = NULL;
    tool_model_free(&model);
    clgemm_problem_destroy(problem);
    run_request_free(&request);
    return status;
}

static tool_status run(const tool_arguments *arguments) {
    bool is_random = !run_names_arrays(arguments);
    runner r = {.guards = tool_option_text(arguments, "--guard"),
                .times = is_random || tool_option_text(arguments, "--time")};
    r.checks = is_random || r.guards || tool_option_text(arguments, "--check");
    tool_status status = (is_random ? run_random : run_arrays)(arguments, &r);
    tool_session_close(&r.session);
    return status;
}

static const tool_option options[] = {
    {"-o", "FILE", "with arrays: the .npy file for the result"},
    {"--check", NULL, "with arrays: compare the result with a reference on the host"},
    {"--time", NULL, "with arrays: time the call"},
    {"--seed", "N", "with sizes: other random data"},
    {"--guard", NULL, "put NaN around each tensor and look for stray writes, as `check` does"},
    {0}};

const tool_command tool_run_command = {
    .name = "run",
    .summary = "run a problem on random data or on .npy files",
    .usage = "PROBLEM [OPTION...]",
    .help =
        "Given sizes, runs the problem on random data, checks the result and times it.\n\n"
        "Given .npy files, takes sizes and types from them and saves the result. Arrays follow\n"
        "NumPy's matmul and PyTorch's conv. A type that NumPy lacks is named, as in b_type=u4,\n"
        "and its values come in a wider array. These words take a file:\n"
        "  inputs   a= b= (x= w= dy= in a convolution) c= bias= post=add:FILE,mul:FILE\n"
        "           a_scale= a_zero= b_scale= b_zero= d_scale= d_zero= a_min= b_min=\n"
        "           row_ends= b_index= a_rows= d_rows= k_order= (indices of a gemm)\n"
        "           q= k= v= mask= sinks= lengths= pages= (attention)\n"
        "  outputs  -o, a_sums= b_sums= (b_sums= is the bias gradient of pass=weights)\n\n"
        "Examples:\n"
        "  clgemm run gemm m=1024 n=1024 k=1024 type=f16\n"
        "  clgemm run gemm a=A.npy b=B.npy -o D.npy\n"
        "  clgemm run gemm a=X.npy b=W.npy trans=nt bias=V.npy post=gelu,add:R.npy -o Y.npy\n"
        "  clgemm run gemm a=X.npy b=Q.npy b_type=u4 b_scale=S.npy b_zero=Z.npy -o Y.npy\n"
        "  clgemm run gemm a=X.npy b=W.npy trans=nt b_type=q4_k -o Y.npy\n"
        "  clgemm run gemm a=X.npy b=W.npy row_ends=E.npy -o Y.npy\n"
        "  clgemm run attention q=Q.npy k=K.npy v=V.npy causal=yes -o O.npy\n"
        "  clgemm run conv x=X.npy w=W.npy bias=V.npy stride=2 pad=1 -o Y.npy\n"
        "  clgemm run conv pass=data dy=DY.npy w=W.npy size=56x56 -o DX.npy\n"
        "  clgemm run conv pass=weights x=X.npy dy=DY.npy filter=3x3 -o DW.npy\n"
        "  clgemm run gemm a=Z.npy b=W.npy trans=nc alpha=0.5-1i -o D.npy\n"
        "  clgemm run trsm a=L.npy b=B.npy uplo=lower -o X.npy\n"
        "  clgemm run einsum expr=bij,bjk:bik a=A.npy b=B.npy -o D.npy\n",
    .takes = TOOL_TAKES_PROBLEMS | TOOL_TAKES_DEVICE | TOOL_TAKES_PLANNING,
    .options = options,
    .run = run};
