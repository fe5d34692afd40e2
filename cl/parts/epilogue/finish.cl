// From the sums of a piece of work to D, or to the workspace if they are only a part.

INLINE void finish_work(const Call *call, const Work *work, sum_t *sums, local uchar *staging,
                        int item) {
    mend_sums(call, work, sums, item);
    if (join_parts(call, work, sums, item)) store_tile(call, work, sums, staging, item);
}
