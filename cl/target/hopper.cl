// Hopper's barriers in local memory, and the tensor maps that steer its copy engine.

INLINE void barrier_init(uint barrier, int arrivals) {
    PTX("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void barrier_arrive(uint barrier) {
    PTX("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

// Arrives, and makes the barrier wait for that many bytes from the copy engine too.
INLINE void barrier_arrive_expecting(uint barrier, int bytes) {
    PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
        : "memory");
}

// Arrives once this work-item's asynchronous copies have landed.
INLINE void barrier_arrive_after_copies(uint barrier) {
    PTX("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

INLINE void barrier_await(uint barrier, int phase) {
    PTX("{.reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;"
        " @!done bra again;}" ::"r"(barrier),
        "r"(phase)
        : "memory");
}

// Makes ordinary writes to local memory visible to the copy engine and the matrix units.
INLINE void publish_local_writes(void) { PTX("fence.proxy.async.shared::cta;" ::: "memory"); }

enum { MAP_BYTES = 128, LINE_BYTES = 128, MAP_OF_A = 0, MAP_OF_B, MAP_OF_D, MAPS };

INLINE global uchar *map_address(const Call *call, int which) {
    return call->maps + (get_group_id(0) * MAPS + which) * MAP_BYTES;
}

// A stack of matrices, of which one copy moves `box_lines` swizzled lines.
typedef struct {
    const global uchar *data;
    int line_length, lines, matrices;
    ulong line_bytes, matrix_bytes;
    int box_length, box_lines;
} MapShape;

// Describes a tensor on the device, so that the host needs neither CUDA nor a device address.
// `element` is a PTX element type, and must be a literal.
#define DESCRIBE_ELEMENTS(draft, element)                                                          \
    PTX(SM90A("tensormap.replace.tile.elemtype.shared::cta.b1024.b32 [%0], %1;")::"r"(             \
            shared_address(draft)),                                                                \
        "n"(element)                                                                               \
        : "memory")

// A whole warp calls this, lets one lane DESCRIBE_ELEMENTS, and calls publish_map().
INLINE void draft_map(local uchar *draft, MapShape shape, int lane) {
    ((local uint *)draft)[lane] = 0;
    sync_warp();
    if (lane != 0) return;
    // clang-format off
    PTX(SM90A("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;")
        SM90A("tensormap.replace.tile.rank.shared::cta.b1024.b32 [%0], 2;")
        SM90A("tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 0, %2;")
        SM90A("tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 1, %3;")
        SM90A("tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%0], 2, %4;")
        SM90A("tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 0, %5;")
        SM90A("tensormap.replace.tile.global_stride.shared::cta.b1024.b64 [%0], 1, %6;")
        SM90A("tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 0, %7;")
        SM90A("tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 1, %8;")
        SM90A("tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 2, 1;")
        SM90A("tensormap.replace.tile.element_stride.shared::cta.b1024.b32 [%0], 0, 1;")
        SM90A("tensormap.replace.tile.element_stride.shared::cta.b1024.b32 [%0], 1, 1;")
        SM90A("tensormap.replace.tile.element_stride.shared::cta.b1024.b32 [%0], 2, 1;")
        SM90A("tensormap.replace.tile.swizzle_mode.shared::cta.b1024.b32 [%0], 3;")
        :: "r"(shared_address(draft)),
           "l"(shape.data), "r"(shape.line_length), "r"(shape.lines), "r"(shape.matrices),
           "l"(shape.line_bytes), "l"(shape.matrix_bytes), "r"(shape.box_length), "r"(shape.box_lines)
        : "memory");
    // clang-format on
}

INLINE void publish_map(global uchar *map, const local uchar *draft) {
    sync_warp();
    PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
        " [%0], [%1], 128;" ::"l"(map),
        "r"(shared_address(draft))
        : "memory");
    sync_warp();
}

// Each work-item that uses a map calls this first.
INLINE void acquire_map(global uchar *map) {
    PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
}
