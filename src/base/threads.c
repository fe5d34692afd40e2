#include "base/threads.h"

#include "base/sync.h"

// A driver compiles in the calling thread, and some systems give a new one far too little stack.
enum { MAX_HELPERS = 63, STACK_BYTES = 8 << 20 };

typedef struct {
    cg_parallel_job *job;
    void *subject;
    int count;
    cg_mutex lock; // guards the rest
    int next;
    int failed; // `count` until one has
    clgemm_status status;
    cg_saved_error error;
} pool;

static void work(pool *p) {
    cg_lock(&p->lock);
    while (p->next < p->count && p->failed == p->count) {
        int index = p->next++;
        cg_unlock(&p->lock);
        clgemm_status status = p->job(p->subject, index);
        cg_lock(&p->lock);
        if (status == CLGEMM_SUCCESS || index > p->failed) continue;
        p->failed = index;
        p->status = status;
        cg_error_save(&p->error);
    }
    cg_unlock(&p->lock);
}

#ifdef _WIN32
typedef HANDLE helper;

static DWORD WINAPI help(void *p) {
    work(p);
    return 0;
}

static bool start(pool *p, helper *thread) {
    *thread = CreateThread(NULL, STACK_BYTES, help, p, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return *thread != NULL;
}

static void join(helper thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}
#else
typedef pthread_t helper;

static void *help(void *p) {
    work(p);
    return NULL;
}

static bool start(pool *p, helper *thread) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool has_started = pthread_create(thread, &attributes, help, p) == 0;
    pthread_attr_destroy(&attributes);
    return has_started;
}

static void join(helper thread) { pthread_join(thread, NULL); }
#endif

// If a thread cannot be started, the others take its share.
clgemm_status cg_in_parallel(int threads, int count, cg_parallel_job *job, void *subject,
                             int *failed) {
    pool p = {.job = job, .subject = subject, .count = count, .failed = count};
    cg_mutex_init(&p.lock);
    helper helpers[MAX_HELPERS];
    int started = 0;
    while (started + 1 < threads && started + 1 < count && started < MAX_HELPERS &&
           start(&p, &helpers[started]))
        started++;
    work(&p);
    while (started) join(helpers[--started]);
    cg_mutex_destroy(&p.lock);
    if (p.status == CLGEMM_SUCCESS) return CLGEMM_SUCCESS;
    cg_error_restore(&p.error);
    if (failed) *failed = p.failed;
    return p.status;
}
