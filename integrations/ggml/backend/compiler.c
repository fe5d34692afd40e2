#include "backend/compiler.h"

#include "backend/kernel.h"
#include "backend/product.h"

#include "ggml-impl.h"

#include <stdio.h>
#include <unistd.h>

enum {
    MOST_THREADS = 8, // each plan starts more of its own, and a compiler takes much memory
    QUIET_MILLISECONDS = 500
};

typedef struct {
    const Device *device;
    const Order *orders;
    int count;
    int64_t start;

    pthread_mutex_t lock; // for the rest
    int started, finished;
    bool has_failed, has_shown;
} Batch;

// Progress goes straight to a terminal, since llama.cpp's programs hide the log while they load.
static void show_progress(Batch *batch) {
    if (ggml_time_ms() - batch->start < QUIET_MILLISECONDS || !isatty(STDERR_FILENO)) return;
    fprintf(stderr, "\r%s: compiling kernels, %d of %d", batch->device->name, batch->finished,
            batch->count);
    batch->has_shown = true;
}

static void *compile(const Device *device, const Order *order) {
    const void *key = order->entry->key;
    if (order->is_product) return plan_compile(device, key);
    return kernel_compile(device, key);
}

static void *work(void *subject) {
    Batch *batch = subject;
    pthread_mutex_lock(&batch->lock);
    while (batch->started < batch->count && !batch->has_failed) {
        const Order *order = &batch->orders[batch->started++];
        pthread_mutex_unlock(&batch->lock);
        order->entry->compiled = compile(batch->device, order);
        pthread_mutex_lock(&batch->lock);
        batch->has_failed |= !order->entry->compiled;
        batch->finished++;
        show_progress(batch);
    }
    pthread_mutex_unlock(&batch->lock);
    return NULL;
}

bool compile_orders(const Device *device, const Order *orders, int count) {
    if (!count) return true;
    Batch batch = {.device = device, .orders = orders, .count = count, .start = ggml_time_ms()};
    pthread_mutex_init(&batch.lock, NULL);
    pthread_t helpers[MOST_THREADS - 1];
    int wanted = MIN(MIN(count, compiler_threads()), MOST_THREADS) - 1, started = 0;
    while (started < wanted && !pthread_create(&helpers[started], NULL, work, &batch)) started++;
    work(&batch);
    for (int i = 0; i < started; i++) pthread_join(helpers[i], NULL);
    pthread_mutex_destroy(&batch.lock);

    if (batch.has_shown) fputs("\r\033[K", stderr);
    if (batch.has_failed) return false;
    GGML_LOG_DEBUG("%s: compiled %d operations in %.1f s\n", device->name, count,
                   (double)(ggml_time_ms() - batch.start) / 1000);
    return true;
}
