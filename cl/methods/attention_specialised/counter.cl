// Counters in the workspace. That may hold anything at first, so a counter is valid only while its
// upper bits hold this call's token. Whoever finds another value there resets it.
//
// Takes: nothing
// Gives: counter_at(), prime(), count(), count_after_writes()

enum { COUNT_BITS = 24 };

INLINE global ulong *counter_at(const Call *call, int index) {
    return (global ulong *)call->counters + index;
}

// A work-group calls this before it first counts.
INLINE void prime(const Call *call, global ulong *counter) {
    ulong fresh = call->token << COUNT_BITS, seen;
    PTX("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(seen) : "l"(counter) : "memory");
    if (seen >> COUNT_BITS != fresh >> COUNT_BITS)
        PTX("atom.relaxed.gpu.global.cas.b64 %0, [%1], %0, %2;"
            : "+l"(seen)
            : "l"(counter), "l"(fresh)
            : "memory");
}

// These two give the count before their own. The second also passes writes on to later callers.
INLINE int count(global ulong *counter) {
    ulong seen;
    PTX("atom.relaxed.gpu.global.add.u64 %0, [%1], 1;" : "=l"(seen) : "l"(counter) : "memory");
    return seen % (1 << COUNT_BITS);
}

INLINE int count_after_writes(global ulong *counter) {
    ulong seen;
    PTX("atom.acq_rel.gpu.global.add.u64 %0, [%1], 1;" : "=l"(seen) : "l"(counter) : "memory");
    return seen % (1 << COUNT_BITS);
}
