#include "backend/script.h"

#include "backend/compiler.h"

#include "ggml-impl.h"

#include <stdlib.h>

enum {
    MOST_PLANS = 1024, // a model has a few dozen
    SCRATCH_ALIGNMENT = 128,
    STEPS_PER_FLUSH = 32 // some drivers start nothing before a flush
};

struct Step {
    Entry *entry;
    bool is_product, runs;
    union {
        Launch launch;
        Binding binding;
    };
};

void script_restart(Script *script) {
    script->count = 0;
    script->is_incomplete = false;
    script->scratch.wanted = 0;
    if (script->plans.count > MOST_PLANS) table_clear(&script->plans, plan_destroy);
}

void script_destroy(Script *script) {
    table_clear(&script->kernels, kernel_destroy);
    table_clear(&script->plans, plan_destroy);
    device_release(script->device, script->scratch.memory, script->scratch.bytes);
    device_release(script->device, script->workspace.memory, script->workspace.bytes);
    free(script->steps);
}

static void append(Script *script, const Step *step) {
    if (script->count == script->capacity) {
        size_t capacity = 2 * script->capacity + 1;
        Step *steps = realloc(script->steps, capacity * sizeof *steps);
        if (steps) script->steps = steps;
        if (steps) script->capacity = capacity;
    }
    if (step->entry && script->count < script->capacity)
        script->steps[script->count++] = *step;
    else
        script->is_incomplete = true;
}

static void append_launch(Script *script, const Launch *launch, bool runs) {
    Program program = program_of(launch);
    Entry *entry = table_entry(&script->kernels, &program, sizeof program);
    append(script, &(Step){.entry = entry, .runs = runs, .launch = *launch});
}

static void append_product(Script *script, const Product *product, bool runs) {
    Entry *entry = table_entry(&script->plans, &product->problem, sizeof product->problem);
    append(script,
           &(Step){.entry = entry, .is_product = true, .runs = runs, .binding = product->binding});
}

void script_launch(Script *script, const Launch *launch) { append_launch(script, launch, true); }
void script_multiply(Script *script, const Product *product) {
    append_product(script, product, true);
}
void script_expect_launch(Script *script, const Launch *launch) {
    append_launch(script, launch, false);
}
void script_expect_product(Script *script, const Product *product) {
    append_product(script, product, false);
}

View script_scratch(Script *script, enum ggml_type type, const int64_t ne[GGML_MAX_DIMS]) {
    View view = dense_view(type, (Location){NULL, script->scratch.wanted}, ne);
    script->scratch.wanted += GGML_PAD(view_bytes(&view), (size_t)SCRATCH_ALIGNMENT);
    return view;
}

static bool is_ordered(const Order *orders, int count, const Entry *entry) {
    for (int i = 0; i < count; i++)
        if (orders[i].entry == entry) return true;
    return false;
}

static enum ggml_status compile_all(const Script *script) {
    Order *orders = malloc((script->count + 1) * sizeof *orders);
    if (!orders || script->is_incomplete) {
        GGML_LOG_ERROR("%s: the host is out of memory\n", script->device->name);
        free(orders);
        return GGML_STATUS_ALLOC_FAILED;
    }
    int count = 0;
    for (size_t i = 0; i < script->count; i++) {
        const Step *step = &script->steps[i];
        if (!step->entry->compiled && !is_ordered(orders, count, step->entry))
            orders[count++] = (Order){step->entry, step->is_product};
    }
    bool succeeded = compile_orders(script->device, orders, count);
    free(orders);
    return succeeded ? GGML_STATUS_SUCCESS : GGML_STATUS_FAILED;
}

static bool grow(Device *device, Pool *pool) {
    if (pool->wanted <= pool->bytes) return true;
    device_release(device, pool->memory, pool->bytes);
    pool->memory = device_allocate(device, pool->wanted);
    pool->bytes = pool->memory ? pool->wanted : 0;
    return pool->memory != NULL;
}

enum ggml_status script_prepare(Script *script) {
    enum ggml_status status = compile_all(script);
    if (status != GGML_STATUS_SUCCESS) return status;
    int runs = 0;
    script->workspace.wanted = 0;
    for (size_t i = 0; i < script->count; i++) {
        const Step *step = &script->steps[i];
        size_t bytes = step->is_product ? clgemm_plan_workspace_size(step->entry->compiled) : 0;
        script->workspace.wanted = MAX(script->workspace.wanted, bytes);
        runs += step->runs;
    }
    if (runs > 1) GGML_LOG_DEBUG("%s: the graph takes %d steps\n", script->device->name, runs);
    bool has_memory =
        grow(script->device, &script->scratch) && grow(script->device, &script->workspace);
    return has_memory ? GGML_STATUS_SUCCESS : GGML_STATUS_ALLOC_FAILED;
}

static bool enqueue(const Script *script, const Step *step) {
    const Entry *entry = step->entry;
    if (!step->is_product)
        return kernel_enqueue(script->device, entry->compiled, &step->launch,
                              script->scratch.memory);
    return plan_enqueue(script->device, entry->compiled, (const Problem *)entry->key,
                        &step->binding, script->scratch.memory, script->workspace.memory);
}

enum ggml_status script_run(const Script *script) {
    const Device *device = script->device;
    for (size_t i = 0; i < script->count; i++) {
        if (script->steps[i].runs && !enqueue(script, &script->steps[i])) return GGML_STATUS_FAILED;
        bool flushes = (i + 1) % STEPS_PER_FLUSH == 0 || i + 1 == script->count;
        if (flushes && !device_succeeded(device, clFlush(device->queue), "starting a graph"))
            return GGML_STATUS_FAILED;
    }
    return GGML_STATUS_SUCCESS;
}
