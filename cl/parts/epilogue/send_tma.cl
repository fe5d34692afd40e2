// Sends boxes by TMA, so that the next tile can start meanwhile. The contract is in box.cl.
//
// Takes: D_MAP, D_NARROW_MAP, STORE_BUFFERS
// Gives: store_prepare(), await_buffer(), send_box(), store_drain()

#ifdef D_NARROW_MAP
enum { LAST_BOX_MAP = D_NARROW_MAP };
#else
enum { LAST_BOX_MAP = D_MAP };
#endif

INLINE void store_prepare(int item) {
    if (item == 0) prefetch_map(D_MAP);
    if (item == 0 && LAST_BOX_MAP != D_MAP) prefetch_map(LAST_BOX_MAP);
}

INLINE void await_buffer(uint lane) {
    if (is_elected()) PTX("cp.async.bulk.wait_group.read %0;" ::"n"(STORE_BUFFERS - 1) : "memory");
    sync_warp();
}

INLINE void send_box(const Call *call, Place place, const local uchar *buffer, uint lane,
                     bool is_last) {
    publish_local_writes();
    sync_warp();
    uint2 matrix = map_coordinates(d_address(call, d_batch_offset(call, place.batch)));
    if (is_elected())
        PTX("cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%0, {%2, %3, %4, %5}], [%1];"
            "cp.async.bulk.commit_group;" ::"l"(map_address(is_last ? LAST_BOX_MAP : D_MAP)),
            "r"(shared_address(buffer)), "r"(place.col), "r"(place.row), "r"(matrix.x),
            "r"(matrix.y)
            : "memory");
}

// Waits until TMA has read the buffers. Its writes to D are complete when the kernel ends.
INLINE void store_drain(int item) {
    if (is_elected()) PTX("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
