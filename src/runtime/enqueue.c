// Checks a call's arguments against its plan, and launches the plan's kernels.
#include "runtime/enqueue.h"

#include "runtime/opencl.h"
#include "runtime/plan.h"

#include <inttypes.h>
#include <string.h>

// The scalars of a call. Its buffers go to the plan's bindings.
typedef struct {
    cg_scalars scalars;
    uint64_t seed;
} call;

clgemm_arg clgemm_arg_buffer(clgemm_role role, cl_mem buffer, size_t offset) {
    return (clgemm_arg){(int32_t)role, CLGEMM_MEMORY_BUFFER, offset, {.buffer = buffer}};
}

clgemm_arg clgemm_arg_svm(clgemm_role role, void *pointer, size_t offset) {
    return (clgemm_arg){(int32_t)role, CLGEMM_MEMORY_SVM, offset, {.pointer = pointer}};
}

clgemm_arg clgemm_arg_scalar(clgemm_role role, double value) {
    return (clgemm_arg){(int32_t)role, CLGEMM_MEMORY_SCALAR, 0, {.scalar = value}};
}

clgemm_arg clgemm_arg_integer(clgemm_role role, uint64_t value) {
    return (clgemm_arg){(int32_t)role, CLGEMM_MEMORY_INTEGER, 0, {.integer = value}};
}

static const char *name_of(int role) { return clgemm_role_name((clgemm_role)role); }

static clgemm_status gather_buffer(const clgemm_plan *plan, const clgemm_arg *arg) {
    const cg_need *need = cg_plan_need(plan, arg->role);
    if (need) {
        bool is_svm = arg->memory == CLGEMM_MEMORY_SVM;
        plan->bindings[need - plan->needs] =
            (cg_binding){.buffer = is_svm ? NULL : arg->value.buffer,
                         .svm = is_svm ? arg->value.pointer : NULL,
                         .offset = arg->offset};
        return CLGEMM_SUCCESS;
    }
    // A caller who binds a tensor that the problem lacks expects another result. C is the
    // exception, because a beta of 0 leaves it out anyway.
    if (plan->refuses_other_roles && cg_binds_memory(arg) && arg->role != CLGEMM_C)
        return CG_INVALID("a buffer is bound to %s, but the problem has no such tensor",
                          name_of(arg->role));
    return CLGEMM_SUCCESS;
}

// NULL if the role is no part of alpha or beta.
static double *scalar_of(int role, cg_scalars *scalars) {
    switch (role) {
    case CLGEMM_ALPHA: return &scalars->alpha;
    case CLGEMM_BETA: return &scalars->beta;
    case CLGEMM_ALPHA_IMAG: return &scalars->alpha_imag;
    case CLGEMM_BETA_IMAG: return &scalars->beta_imag;
    default: return NULL;
    }
}

static clgemm_status gather(const clgemm_plan *plan, const clgemm_arg *arg, call *c) {
    const char *wanted = "a buffer";
    double *scalar = scalar_of(arg->role, &c->scalars);
    if (scalar) {
        wanted = "a scalar";
        *scalar = arg->value.scalar;
        if (arg->memory == CLGEMM_MEMORY_SCALAR) return CLGEMM_SUCCESS;
    } else if (arg->role == CLGEMM_SEED) {
        wanted = "an integer";
        c->seed = arg->value.integer;
        if (arg->memory == CLGEMM_MEMORY_INTEGER) return CLGEMM_SUCCESS;
    } else if (cg_is_size(arg->role)) {
        if (plan->takes_sizes) return CLGEMM_SUCCESS;
        return CG_INVALID("the call gives %s, but its plan was not made for ranges",
                          name_of(arg->role));
    } else if (arg->role != CLGEMM_WORKSPACE && cg_slot_of(arg->role) < 0) {
        return CG_INVALID("an argument has role %d, which is no clgemm_role", (int)arg->role);
    } else if (arg->memory == CLGEMM_MEMORY_BUFFER || arg->memory == CLGEMM_MEMORY_SVM) {
        return gather_buffer(plan, arg);
    }
    return CG_INVALID("%s must be bound to %s", name_of(arg->role), wanted);
}

cl_int cg_address_alignment(bool shares_host_memory, cl_mem buffer, uint64_t offset, int limit,
                            size_t *alignment) {
    // A device may work in the caller's own array, which need not be aligned.
    void *host = NULL;
    cl_int code = CL_SUCCESS;
    if (shares_host_memory && buffer)
        code = clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, (void *)&host, NULL);
    *alignment =
        (size_t)cg_power_of_two_in((int64_t)((offset + (uintptr_t)host) & INT32_MAX), limit);
    return code;
}

typedef struct {
    cl_mem_object_type type;
    size_t size;
    cl_context context;
    cl_mem_flags flags;
    cl_mem whole;  // the buffer itself, unless it is a sub-buffer
    size_t origin; // in `whole`
} buffer_facts;

static cl_int describe_buffer(cl_mem buffer, buffer_facts *facts) {
    cl_int code = clGetMemObjectInfo(buffer, CL_MEM_TYPE, sizeof facts->type, &facts->type, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(size_t), &facts->size, NULL);
    if (code == CL_SUCCESS)
        code =
            clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &facts->context, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof(cl_mem_flags), &facts->flags, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem),
                                  &facts->whole, NULL);
    if (code == CL_SUCCESS && facts->whole)
        return clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof(size_t), &facts->origin, NULL);
    facts->whole = buffer;
    return code;
}

// OpenCL leaves it undefined what a kernel does with a buffer against its flags.
static clgemm_status check_access(const cg_need *need, cl_mem_flags flags) {
    if (need->is_written && (flags & CL_MEM_READ_ONLY))
        return CG_INVALID("%s is written, but its buffer is CL_MEM_READ_ONLY", name_of(need->role));
    if (need->is_read && (flags & CL_MEM_WRITE_ONLY))
        return CG_INVALID("%s is read, but its buffer is CL_MEM_WRITE_ONLY", name_of(need->role));
    return CLGEMM_SUCCESS;
}

// The kernels' limits on a buffer's size, apart from room for the tensor.
static clgemm_status check_reach(const clgemm_plan *plan, const cg_need *need, uint64_t offset,
                                 size_t size) {
    const char *name = name_of(need->role);
    uint64_t whole_words = (offset + need->bytes + 3) / 4 * 4;
    if (need->is_written && need->has_nibbles && size < whole_words)
        return CG_INVALID("%s: a 4-bit output is written in 32-bit words, so its buffer of %zu "
                          "bytes needs %" PRIu64,
                          name, size, whole_words);
    // If the tensor itself is larger, its kernels were built with wide addresses.
    if (size > (uint64_t)plan->reach && need->bytes <= (uint64_t)plan->reach)
        return CG_FAIL(CLGEMM_UNSUPPORTED,
                       "%s: the buffer has %zu bytes, but Intel's driver lets this plan's kernels "
                       "address only %" PRId64 "; bind a sub-buffer that holds the tensor",
                       name, size, plan->reach);
    return CLGEMM_SUCCESS;
}

static const char *advice_for(const cg_need *need) {
    return need->role == CLGEMM_WORKSPACE ? "" : "; see clgemm_problem_set_alignment";
}

static clgemm_status check_buffer(const clgemm_plan *plan, const cg_need *need,
                                  cg_binding *binding) {
    cl_mem buffer = binding->buffer;
    uint64_t offset = binding->offset;
    const char *name = name_of(need->role);
    if (!buffer)
        return CG_INVALID("no buffer is bound to %s, which needs %zu bytes", name, need->bytes);
    buffer_facts facts = {0};
    CG_TRY(cg_opencl(describe_buffer(buffer, &facts), "to describe a buffer"));
    if (facts.type != CL_MEM_OBJECT_BUFFER)
        return CG_INVALID("%s is bound to an image or a pipe, not to a buffer", name);
    if (facts.context != plan->context)
        return CG_INVALID("%s: the buffer belongs to another cl_context", name);
    if (offset > facts.size || need->bytes > facts.size - offset)
        return CG_INVALID("%s: the buffer has %zu bytes, but needs %zu after offset %" PRIu64, name,
                          facts.size, need->bytes, offset);
    CG_TRY(check_reach(plan, need, offset, facts.size));
    bool may_be_hosts = (facts.flags & CL_MEM_USE_HOST_PTR) || facts.whole != buffer;
    size_t alignment = 0;
    CG_TRY(cg_opencl(cg_address_alignment(plan->shares_host_memory && may_be_hosts, buffer, offset,
                                          (int)need->alignment, &alignment),
                     "to describe a buffer"));
    const char *advice = advice_for(need);
    if (alignment < need->alignment && offset % need->alignment == 0)
        return CG_INVALID("%s: its CL_MEM_USE_HOST_PTR array, at offset %" PRIu64
                          ", is aligned to %zu bytes, but the plan needs %zu%s",
                          name, offset, alignment, need->alignment, advice);
    if (alignment < need->alignment)
        return CG_INVALID("%s: offset %" PRIu64 " leaves it unaligned to the plan's %zu bytes%s",
                          name, offset, need->alignment, advice);
    binding->whole = facts.whole;
    binding->start = facts.origin + offset;
    return check_access(need, facts.flags);
}

// OpenCL does not tell the size of the allocation, so only the address can be checked.
static clgemm_status check_svm(const clgemm_plan *plan, const cg_need *need, cg_binding *binding) {
    const char *name = name_of(need->role);
    CG_TRY(cg_require_svm(plan->device, name));
    uintptr_t room = UINTPTR_MAX - (uintptr_t)binding->svm;
    if (binding->offset > room || need->bytes > room - binding->offset)
        return CG_INVALID("%s: offset %" PRIu64 " passes the end of the address space", name,
                          binding->offset);
    // Kernels get the tensor's own address, since some can reach only 4 GiB beyond their pointers.
    binding->svm += binding->offset;
    binding->offset = 0;
    binding->start = (uintptr_t)binding->svm;
    if (binding->start % need->alignment == 0) return CLGEMM_SUCCESS;
    return CG_INVALID("%s: the address %p is unaligned to the plan's %zu bytes%s", name,
                      (void *)binding->svm, need->alignment, advice_for(need));
}

static bool is_bound(const cg_binding *binding) { return binding->buffer || binding->svm; }

// Matrices of one buffer may interleave, and collide only if they share an element.
static bool collide(const clgemm_plan *plan, int written, int other) {
    const cg_need *needs = plan->needs;
    const cg_binding *bound = plan->bindings;
    if (written == other || !is_bound(&bound[other]) || bound[written].whole != bound[other].whole)
        return false;
    // An input may be D itself, but only through the same cl_mem: two objects for the same memory
    // need not see each other's writes.
    if (bound[written].start == bound[other].start)
        return needs[written].role != CLGEMM_D || !needs[other].may_be_d ||
               bound[written].buffer != bound[other].buffer;
    int first = bound[written].start < bound[other].start ? written : other;
    int second = first == written ? other : written;
    uint64_t apart = bound[second].start - bound[first].start;
    return apart < needs[first].bytes &&
           cg_footprints_meet(&needs[first].footprint, &needs[second].footprint,
                              8 * (int64_t)apart);
}

static clgemm_status check_apart(const clgemm_plan *plan) {
    for (int written = 0; written < plan->need_count; written++) {
        if (!plan->needs[written].is_written || !is_bound(&plan->bindings[written])) continue;
        for (int other = 0; other < plan->need_count; other++)
            if (collide(plan, written, other))
                return CG_INVALID("%s overlaps %s", name_of(plan->needs[written].role),
                                  name_of(plan->needs[other].role));
    }
    return CLGEMM_SUCCESS;
}

static clgemm_status check_scalars(const clgemm_plan *plan, cg_scalars scalars) {
    if (scalars.alpha_imag != 0 && !plan->has_complex_alpha)
        return CG_INVALID("alpha has an imaginary part, but this problem's is real");
    if (scalars.beta_imag != 0 && !plan->has_complex_beta)
        return CG_INVALID("beta has an imaginary part, but this problem's is real");
    if (cg_has_beta(scalars) && plan->refuses_other_roles && !cg_plan_need(plan, CLGEMM_C))
        return CG_INVALID("beta is not 0, but the problem has no tensor c");
    if (plan->scalars_are_fixed &&
        (scalars.alpha != plan->scalars.alpha || scalars.beta != plan->scalars.beta))
        return CG_INVALID("an exact integer product takes alpha and beta from its problem");
    return CLGEMM_SUCCESS;
}

static clgemm_status check_call(const clgemm_plan *plan, const call *c) {
    CG_TRY(check_scalars(plan, c->scalars));
    for (int i = 0; i < plan->need_count; i++) {
        const cg_need *need = &plan->needs[i];
        // Anything may be bound to a tensor that is empty or not read, so no driver may see that.
        if (need->bytes == 0 || (need->role == CLGEMM_C && !cg_has_beta(c->scalars)))
            plan->bindings[i] = (cg_binding){0};
        else if (plan->bindings[i].svm)
            CG_TRY(check_svm(plan, need, &plan->bindings[i]));
        else
            CG_TRY(check_buffer(plan, need, &plan->bindings[i]));
    }
    return check_apart(plan);
}

static clgemm_status check_queue(const clgemm_plan *plan, cl_command_queue queue, bool *in_order) {
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    cl_int code =
        clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    if (code == CL_SUCCESS && clgemm_plan_launch_count(plan) > 1)
        code =
            clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    CG_TRY(cg_opencl(code, "to describe the queue"));
    if (context != plan->context || device != plan->device)
        return CG_INVALID("the queue belongs to another %s than the plan",
                          context != plan->context ? "cl_context" : "device");
    *in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    return CLGEMM_SUCCESS;
}

static void put_real(const cg_launch *launch, int scalar, double value) {
    int at = launch->scalar_at[scalar];
    float single = (float)value;
    if (at != CG_UNUSED && launch->scalars_are_double)
        memcpy(launch->values + at, &value, sizeof value);
    if (at != CG_UNUSED && !launch->scalars_are_double)
        memcpy(launch->values + at, &single, sizeof single);
}

static void put_integer(const cg_launch *launch, int at, uint64_t value) {
    if (at != CG_UNUSED) memcpy(launch->values + at, &value, sizeof value);
}

// All but the struct of values, which launch_groups() completes. The launches of a cut grid share
// their token.
static cl_int set_arguments(const clgemm_plan *plan, const cg_launch *launch, const call *c) {
    for (int i = 0; i < launch->buffer_count; i++) {
        const cg_launch_buffer *parameter = &launch->buffers[i];
        const cg_binding *binding = &plan->bindings[parameter->need];
        put_integer(launch, parameter->offset_at, binding->offset + (uint64_t)parameter->base);
        cl_int code = binding->svm ? cg_set_svm_argument(launch->kernel, (cl_uint)i, binding->svm)
                                   : clSetKernelArg(launch->kernel, (cl_uint)i, sizeof(cl_mem),
                                                    &binding->buffer);
        if (code != CL_SUCCESS) return code;
    }
    cg_scalars scalars = cg_task_scalars(launch->alpha, launch->beta, c->scalars);
    put_real(launch, CG_ALPHA, scalars.alpha);
    put_real(launch, CG_ALPHA_IMAG, scalars.alpha_imag);
    put_real(launch, CG_BETA, scalars.beta);
    put_integer(launch, launch->scalar_at[CG_SEED], c->seed);
    put_integer(launch, launch->scalar_at[CG_TOKEN], ++*plan->token);
    return CL_SUCCESS;
}

// On an out-of-order queue each launch waits for the one before; in order, that needs no event.
typedef struct {
    cl_command_queue queue;
    bool in_order;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event previous;
} chain;

// Launches the work-groups from `first`. Only the plan's last launch has `event`, if any.
static cl_int launch_groups(const cg_launch *launch, size_t first, bool is_last, chain *links,
                            cl_event *event) {
    bool has_later = cg_has_later_launches(launch, first);
    size_t width = (has_later ? launch->groups_at_once : launch->groups - first) * launch->items;
    cl_event next = NULL;
    cl_event *signal = links->in_order ? NULL : &next;
    put_integer(launch, launch->scalar_at[CG_FIRST_GROUP], first);
    cl_int code = clSetKernelArg(launch->kernel, (cl_uint)launch->buffer_count, launch->value_bytes,
                                 launch->values);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(links->queue, launch->kernel, 1, NULL, &width, &launch->items,
                                      links->wait_count, links->wait_list,
                                      is_last && !has_later ? event : signal);
    if (links->previous) clReleaseEvent(links->previous);
    links->previous = next;
    links->wait_count = next != NULL;
    links->wait_list = next ? &links->previous : NULL;
    // A driver would otherwise submit the launches as one batch, and a watchdog times batches.
    return code == CL_SUCCESS && has_later ? clFlush(links->queue) : code;
}

// Gives the launch another kernel object if the call binds SVM pointers to it.
static cl_int choose_kernel(const clgemm_plan *plan, cg_launch *launch) {
    _Static_assert(CG_MAX_BUFFERS <= 64, "each buffer has a bit");
    uint64_t pointers = 0;
    for (int i = 0; i < launch->buffer_count; i++)
        if (plan->bindings[launch->buffers[i].need].svm) pointers |= (uint64_t)1 << i;
    return pointers ? cg_svm_twin(plan->svm_kernels, launch->kernel, pointers, &launch->kernel)
                    : CL_SUCCESS;
}

static cl_int launch_all(const clgemm_plan *plan, const call *c, chain *links, cl_event *event) {
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < plan->launch_count && code == CL_SUCCESS; i++) {
        cg_launch launch = plan->launches[i];
        code = choose_kernel(plan, &launch);
        if (code == CL_SUCCESS) code = set_arguments(plan, &launch, c);
        for (size_t first = 0; code == CL_SUCCESS; first += launch.groups_at_once) {
            code = launch_groups(&launch, first, i + 1 == plan->launch_count, links, event);
            if (!cg_has_later_launches(&launch, first)) break;
        }
    }
    if (links->previous) clReleaseEvent(links->previous);
    return code;
}

// The caller holds the plan's turn.
static clgemm_status enqueue(const clgemm_plan *plan, cl_command_queue queue,
                             const clgemm_arg *args, size_t arg_count, cl_uint wait_count,
                             const cl_event *wait_list, cl_event *event) {
    if (plan->sizer) CG_TRY(plan->sizer->fit(plan->sizer, args, arg_count, &plan));
    call c = {.scalars = plan->scalars, .seed = plan->seed};
    chain links = {queue, true, wait_count, wait_list, NULL};
    memset(plan->bindings, 0, (size_t)plan->need_count * sizeof *plan->bindings);
    for (size_t i = 0; i < arg_count; i++) CG_TRY(gather(plan, &args[i], &c));
    CG_TRY(check_queue(plan, queue, &links.in_order));
    CG_TRY(check_call(plan, &c));
    if (plan->launch_count)
        return cg_opencl(launch_all(plan, &c, &links, event), "to launch a kernel");
    if (!event && !wait_count) return CLGEMM_SUCCESS;
    return cg_opencl(clEnqueueMarkerWithWaitList(queue, wait_count, wait_list, event),
                     "to enqueue a marker");
}

clgemm_status clgemm_plan_enqueue(const clgemm_plan *plan, cl_command_queue queue,
                                  const clgemm_arg *args, size_t arg_count, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event) {
    CG_REQUIRE(plan);
    CG_REQUIRE(queue);
    if (arg_count) CG_REQUIRE(args);
    if (wait_count) CG_REQUIRE(wait_list);
    cl_event done = NULL; // OpenCL forbids an `event` that points into the wait list
    cg_lock(plan->turn);
    clgemm_status status = enqueue(plan, queue, args, arg_count, wait_count,
                                   wait_count ? wait_list : NULL, event ? &done : NULL);
    cg_unlock(plan->turn);
    if (status == CLGEMM_SUCCESS && event) *event = done;
    return status;
}
