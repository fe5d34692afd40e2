// Adds the mask, if there is one, to a work-item's scores for the keys from `first` on:
//   fetch_masks(&masks, call, work, first, item)        before the products, to hide the loads
//   add_masks(&masks, call, work, first, scores, item)
// The scores of keys outside the piece may get any value, since they are hidden next. This variant
// loads each element when it is needed.
//
// Takes: HAS_MASK, OWN_KEYS, OWN_ROWS
// Gives: Masks, fetch_masks(), add_masks()

typedef int Masks;

INLINE void fetch_masks(Masks *masks, const Call *call, const Work *work, int first, uint item) {}

INLINE void add_masks(const Masks *masks, const Call *call, const Work *work, int first,
                      Scores scores, uint item) {
    if (!HAS_MASK) return;
    FOR_EACH (r, OWN_ROWS) {
        Place row = row_place(call, work, work->row + own_row(item, r));
        FOR_EACH (j, OWN_KEYS) {
            int key = min(first + own_key(item, j), work->keys.end - 1);
            scores[r][j] += mask_at(call, &row, key);
        }
    }
}
