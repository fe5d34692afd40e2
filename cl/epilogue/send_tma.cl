// Sends boxes through Hopper's copy engine, which lets the next tile start meanwhile. The contract
// is in box.cl.

INLINE void store_prepare(const Call *call, local uchar *scratch, int item) {
    if (item / WARP != MAP_OF_D) return;
    MapShape shape = {d_address(call, call->d_tensor.origin),
                      call->n.length,
                      call->m.length,
                      call->batch.length,
                      (ulong)d_row_offset(call, 1) * D_BYTES,
                      (ulong)(d_batch_offset(call, 1) - d_batch_offset(call, 0)) * D_BYTES,
                      BOX_COLS,
                      BOX_ROWS};
    local uchar *draft = scratch + MAP_OF_D * MAP_BYTES;
    draft_map(draft, shape, item % WARP);
    if (item % WARP == 0) DESCRIBE_ELEMENTS(draft, D_MAP_ELEMENT);
    publish_map(map_address(call, MAP_OF_D), draft);
}

INLINE void store_acquire(const Call *call, int item) {
    if (item % WARP == 0) acquire_map(map_address(call, MAP_OF_D));
}

INLINE void await_buffer(uint lane) {
    if (lane == 0) PTX("cp.async.bulk.wait_group.read %0;" ::"n"(STORE_BUFFERS - 1) : "memory");
    sync_warp();
}

INLINE void send_box(const Call *call, Place place, const local uchar *buffer, uint lane) {
    publish_local_writes();
    sync_warp();
    if (lane == 0)
        PTX("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%2, %3, %4}], [%1];"
            "cp.async.bulk.commit_group;" ::"l"(map_address(call, MAP_OF_D)),
            "r"(shared_address(buffer)), "r"(place.col), "r"(place.row), "r"(place.batch)
            : "memory");
}

// The buffers must outlive the reads; the kernel's end waits for the writes.
INLINE void store_drain(int item) {
    if (item % WARP == 0) PTX("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
