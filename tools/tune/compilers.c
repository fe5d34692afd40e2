#include "tune/compilers.h"

#include "bench/interrupts.h"
#include "peers/peer.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32 // it has no fork, so planning compiles

tool_status compilers_start(const tool_arguments *arguments, compiler_pool *pool) {
    (void)arguments;
    pool->count = 0;
    return TOOL_OK;
}

static void retire(compiler *worker) { worker->process = 0; }

static bool exchange(compiler_pool *pool, build_job *jobs, int count) {
    (void)pool, (void)jobs, (void)count;
    return false;
}

#else

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_MOST = 16, POLL_MS = 100 };

typedef struct {
    char problem[4096], recipe[1024];
} request;

typedef struct {
    build_state state; // BUILD_WAITING from a process that cannot open the device
    char note[BUILD_NOTE_BYTES];
} reply;

static bool receive(int channel, void *message, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        ssize_t got = recv(channel, (char *)message + done, bytes - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        if (got > 0) done += (size_t)got;
    }
    return true;
}

static bool transmit(int channel, const void *message, size_t bytes) {
    return send(channel, message, bytes, MSG_NOSIGNAL) == (ssize_t)bytes;
}

// Plans twice: the second context loads the binary that the first has saved. Some drivers compile
// further at that point and cache the result, which spares the timing process the wait.
static tool_status build(const tool_session *session, clgemm_context *second, const request *job) {
    clgemm_problem *problem = NULL;
    const clgemm_options *options = NULL;
    TOOL_TRY(options_forcing(session, job->recipe, &options));
    clgemm_status status = clgemm_problem_parse(job->problem, &problem);
    for (int i = 0; i < 2 && status == CLGEMM_SUCCESS; i++) {
        clgemm_plan *plan = NULL;
        status = clgemm_plan_create(i ? second : session->context, problem, options, &plan);
        clgemm_plan_destroy(plan);
    }
    clgemm_problem_destroy(problem);
    return tool_library(status);
}

static void serve(const tool_arguments *arguments, int channel) {
    tool_session session = {0};
    clgemm_context *second = NULL;
    for (request job; receive(channel, &job, sizeof job);) {
        reply answer = {BUILD_WAITING, ""};
        if (!second && tool_session_open(arguments, &session) == TOOL_OK &&
            clgemm_options_set_self_check(session.options, CLGEMM_CHECK_NONE) == CLGEMM_SUCCESS)
            clgemm_context_create_for_queue(session.queue, session.options, &second);
        if (second)
            answer.state = build(&session, second, &job) == TOOL_OK ? BUILD_DONE : BUILD_FAILED;
        if (answer.state == BUILD_FAILED)
            snprintf(answer.note, sizeof answer.note, "%.*s", (int)strcspn(tool_error(), "\n"),
                     tool_error());
        if (!transmit(channel, &answer, sizeof answer)) return;
    }
}

static bool add_process(const tool_arguments *arguments, compiler_pool *pool) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return false;
    pid_t process = fork();
    if (process == 0) {
        signal(SIGINT, SIG_IGN); // the terminal sends it to all, and the parent decides
        close(ends[0]);
        for (int i = 0; i < pool->count; i++) close(pool->items[i].channel);
        serve(arguments, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    if (process < 0) close(ends[0]);
    if (process > 0) pool->items[pool->count++] = (compiler){process, ends[0], NULL};
    return process > 0;
}

tool_status compilers_start(const tool_arguments *arguments, compiler_pool *pool) {
    int64_t wanted = sysconf(_SC_NPROCESSORS_ONLN);
    if (wanted > USUAL_MOST) wanted = USUAL_MOST;
    pool->count = 0;
    TOOL_TRY(tool_option_integer(arguments, "--jobs", 0, MAX_COMPILERS, &wanted));
    fflush(NULL);
    while (pool->count < wanted && add_process(arguments, pool)) continue;
    return TOOL_OK;
}

static void retire(compiler *worker) {
    if (!worker->process) return;
    close(worker->channel);
    kill((pid_t)worker->process, SIGKILL);
    while (waitpid((pid_t)worker->process, NULL, 0) < 0 && errno == EINTR) continue;
    *worker = (compiler){0};
}

static void hand_out(compiler *worker, build_job *jobs, int count) {
    build_job *job = jobs;
    while (job < jobs + count && job->state != BUILD_WAITING) job++;
    if (job == jobs + count) return;
    request message = {"", ""};
    snprintf(message.problem, sizeof message.problem, "%s", job->problem);
    snprintf(message.recipe, sizeof message.recipe, "%s", job->recipe);
    if (!transmit(worker->channel, &message, sizeof message)) {
        retire(worker);
        return;
    }
    job->state = BUILD_STARTED;
    worker->job = job;
}

static void collect(compiler *worker) {
    reply answer;
    bool is_alive = receive(worker->channel, &answer, sizeof answer);
    if (!is_alive) answer = (reply){BUILD_FAILED, "the driver's compiler crashed"};
    worker->job->state = answer.state;
    memcpy(worker->job->note, answer.note, sizeof answer.note);
    worker->job = NULL;
    if (!is_alive || answer.state == BUILD_WAITING) retire(worker);
}

// Keeps every process busy for a moment. False if none has anything to do.
static bool exchange(compiler_pool *pool, build_job *jobs, int count) {
    struct pollfd waits[MAX_COMPILERS];
    bool is_busy = false;
    for (int i = 0; i < pool->count; i++) {
        compiler *worker = &pool->items[i];
        if (worker->process && !worker->job) hand_out(worker, jobs, count);
        waits[i] = (struct pollfd){.fd = worker->job ? worker->channel : -1, .events = POLLIN};
        is_busy |= worker->job != NULL;
    }
    if (is_busy && poll(waits, (nfds_t)pool->count, POLL_MS) > 0)
        for (int i = 0; i < pool->count; i++)
            if (waits[i].revents && pool->items[i].job) collect(&pool->items[i]);
    return is_busy;
}

#endif

void compilers_suit(compiler_pool *pool, const tool_device *device) {
    const cl_ulong bytes_apiece = (cl_ulong)1 << 31;
    if (device->type & CL_DEVICE_TYPE_CPU) return;
    for (int i = 2; i < pool->count; i++)
        if ((cl_ulong)i >= device->memory_bytes / bytes_apiece) retire(&pool->items[i]);
}

void compilers_build(compiler_pool *pool, build_job *jobs, int count, double deadline,
                     const char *label) {
    while (!was_interrupted() && tool_seconds() < deadline) {
        int finished = 0;
        for (int i = 0; i < count; i++) finished += jobs[i].state >= BUILD_DONE;
        tool_progress("%s: compiling, %d of %d", label, finished, count);
        if (exchange(pool, jobs, count)) continue;
        for (int i = 0; i < count; i++)
            if (jobs[i].state == BUILD_WAITING) jobs[i].state = BUILD_DONE;
        return;
    }
    for (int i = 0; i < pool->count; i++)
        if (pool->items[i].job) retire(&pool->items[i]);
}

void compilers_stop(compiler_pool *pool) {
    for (int i = 0; i < pool->count; i++) retire(&pool->items[i]);
}
