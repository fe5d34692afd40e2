// The producer's feed of weights in a block format does nothing: a k-step is only a part of a
// block, so each consumer warp copies its own. The contract is in parts/feed/registers.cl.
//
// Takes: nothing
// Gives: a_Feed, a_feed_prepare(), a_feed_start(), a_feed_load(), a_feed_copy(), a_feed_store()

typedef char a_Feed;

INLINE void a_feed_prepare(int item) {}
INLINE void a_feed_start(a_Feed *feed, const Call *call, int batch, int row, int item) {}
INLINE void a_feed_load(a_Feed *feed, const Call *call, int k, int item) {}
INLINE void a_feed_copy(a_Feed *feed, const Call *call, int k, local uchar *tile, uint barrier,
                        int item) {}
INLINE void a_feed_store(a_Feed *feed, local uchar *tile, int item) {}
