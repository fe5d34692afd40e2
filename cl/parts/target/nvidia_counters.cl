// Counters in the workspace, by NVIDIA's memory model. The workspace may hold anything at first, so
// a counter is valid only while its upper bits hold this call's token.
//
// Takes:
//   COUNT_BITS  of a counter; the token lies above them
// Gives: counter_at(), fresh_counter(), peek_counter(), exchange_if_equal(), prime_counter(),
// count_of(), count_relaxed(), count_after_writes()

INLINE global ulong *counter_at(const Call *call, int index) {
    return (global ulong *)call->counters + index;
}

INLINE ulong fresh_counter(const Call *call) { return call->token << COUNT_BITS; }

INLINE ulong peek_counter(global ulong *counter) {
    ulong seen;
    PTX("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(seen) : "l"(counter) : "memory");
    return seen;
}

INLINE void exchange_if_equal(global ulong *counter, ulong expected, ulong value) {
    PTX("atom.relaxed.gpu.global.cas.b64 %0, [%1], %0, %2;"
        : "+l"(expected)
        : "l"(counter), "l"(value)
        : "memory");
}

// Resets a counter in which another token was `seen`. Everyone does this before they first count.
INLINE void prime_counter(const Call *call, global ulong *counter, ulong seen) {
    ulong fresh = fresh_counter(call);
    if (seen >> COUNT_BITS != fresh >> COUNT_BITS) exchange_if_equal(counter, seen, fresh);
}

INLINE int count_of(ulong value) { return value % (1 << COUNT_BITS); }

// These two give the value before their own. The second also passes writes on to later callers.
INLINE ulong count_relaxed(global ulong *counter) {
    ulong seen;
    PTX("atom.relaxed.gpu.global.add.u64 %0, [%1], 1;" : "=l"(seen) : "l"(counter) : "memory");
    return seen;
}

INLINE ulong count_after_writes(global ulong *counter) {
    ulong seen;
    PTX("atom.acq_rel.gpu.global.add.u64 %0, [%1], 1;" : "=l"(seen) : "l"(counter) : "memory");
    return seen;
}
