// Brings a patch of an image into local memory, as operands. There each group has a plane of lines
// of pixels, and each pixel has its channels adjacent, whatever the tensor's layout.
//
// A work-item takes a run of one pixel's channels, which may span several groups.
//
// Takes: IMAGE_DIMS, ITEMS, OPERAND_BITS, THIS_BITS, THIS_VECTOR, TILE_GROUPS
//   THIS_CHANNELS      the channels in a group
//   THIS_PIXEL_ROOM    those of a pixel in local memory, where zeros follow the real ones
//   THIS_RUN_LENGTH    the channels in a run
//   THIS_WHOLE_RUNS    whether the groups fill their last run
//   THIS_VISIT_PIXELS  the pixels in a visit
//   THIS_VISITS_AHEAD  the visits whose loads are in flight together
//   THIS_INTERLEAVED   whether a pixel's channels are adjacent in the tensor
//   THIS_ALONG_X       whether a vector holds the pixels of a visit, in one channel
//   THIS_COPIES_RUNS   whether cp.async can move a run
//   THIS_CELL_STEP     the pixels from one cell to the next
//   THIS_CELL_GAP      the unused bytes after each such step, which avoid bank conflicts
//   PLANE_SKEW         likewise, after the planes of each run
// Gives: this_pixel_offset(), this_plane_offset(), this_prefetch(), this_stage()

enum {
    THIS_RUNS = TILE_GROUPS * THIS_PIXEL_ROOM / THIS_RUN_LENGTH,
    // The channels in one store.
    THIS_STORED = THIS_RUN_LENGTH < THIS_PIXEL_ROOM ? THIS_RUN_LENGTH : THIS_PIXEL_ROOM,
    THIS_RUN_GROUPS = THIS_RUN_LENGTH / THIS_STORED,
    // Along x, a run holds all the pixels of its visit.
    THIS_VISIT_RUNS = THIS_ALONG_X ? 1 : THIS_VISIT_PIXELS,
    THIS_LOADED = THIS_ALONG_X ? 1 : THIS_VECTOR, // channels in one load
};

INLINE int this_pixel_offset(uint x) {
    return x * (THIS_PIXEL_ROOM * OPERAND_BYTES) + x / THIS_CELL_STEP * THIS_CELL_GAP;
}

INLINE int this_plane_offset(const Call *call, uint group) {
    const Image *image = &call->own.this_image;
    return image->start + group * image->plane_bytes + group / THIS_RUN_GROUPS * PLANE_SKEW;
}

typedef struct {
    offset_t offset;
    int place;            // in local memory; -1 past the patch's end
    int groups, channels; // that the tensor has from here on
    bool inside;
} this_Run;

// `corner` is the patch's first pixel, and `group` and `channel` are the tile's first.
INLINE this_Run this_run_at(const Call *call, const Position *corner, int group, int channel,
                            uint number, int turn) {
    const Image *image = &call->own.this_image;
    Visit visit =
        visit_of(&image->walk, (Gait){THIS_RUNS, THIS_VISIT_PIXELS, THIS_INTERLEAVED, THIS_ALONG_X},
                 number, turn);
    uint g = visit.run * THIS_RUN_LENGTH / THIS_PIXEL_ROOM,
         c = visit.run * THIS_RUN_LENGTH % THIS_PIXEL_ROOM;
    bool is_in_patch = number < image->walk.places.value * THIS_RUNS &&
                       (THIS_VISIT_RUNS == 1 || visit.at.of[0] < image->walk.width);
    int place = this_plane_offset(call, g) + image->skipped_bytes + c * OPERAND_BYTES +
                this_pixel_offset(image->skipped_pixels + visit.at.of[0]);
    FOR_EACH (d, IMAGE_DIMS - 1) place += visit.at.of[d + 1] * image->step_bytes[d + 1];
    this_Run found = {(group + (int)g) * image->group_pitch +
                          (channel + (int)c) * image->channel_pitch,
                      is_in_patch ? place : -1, call->own.groups - group - g,
                      THIS_CHANNELS - channel - c, is_in_patch};
    FOR_EACH (d, IMAGE_DIMS) {
        int coordinate = corner->of[d] + visit.at.of[d];
        found.inside &= (uint)coordinate < (uint)image->limit[d];
        found.offset += coordinate * image->pitch[d];
    }
    return found;
}

INLINE bool this_has_element(const this_Run *run, int i) {
    bool has_group = TILE_GROUPS == 1 || (THIS_WHOLE_RUNS ? 0 : i / THIS_PIXEL_ROOM) < run->groups;
    bool has_channel =
        THIS_CHANNELS % THIS_PIXEL_ROOM == 0 ||
        (THIS_CHANNELS % THIS_RUN_LENGTH == 0 ? 0 : i % THIS_PIXEL_ROOM) < run->channels;
    return run->inside & has_group & has_channel;
}

// From a run's first channel to channel `i`, in the tensor.
INLINE offset_t this_apart(const Call *call, int i) {
    const Image *image = &call->own.this_image;
    return i / THIS_PIXEL_ROOM * image->group_pitch + i % THIS_PIXEL_ROOM * image->channel_pitch;
}

INLINE void this_load_run(const Call *call, const this_Run *run, this_Loaded *loaded) {
    Call moved = *call;
    ulong address = (ulong)this_address(call, run->offset);
    // Otherwise the compiler works the address out again for each load, under its test.
    PTX("" : "+l"(address));
    moved.this_tensor.data = (global uchar *)address;
    FOR_EVERY (i, THIS_RUN_LENGTH, THIS_LOADED) {
        loaded[i / THIS_LOADED] =
            this_fetch(&moved, 0, 0, 0, this_apart(call, i), this_has_element(run, i));
    }
}

#if THIS_ALONG_X
INLINE void this_store_run(const Call *call, const this_Loaded *loaded, local uchar *to) {
    enum { FITTING = THIS_PIXEL_ROOM < PIECE_OPERANDS ? PIECE_OPERANDS / THIS_PIXEL_ROOM : 1 };
    enum { PIXELS = FITTING < THIS_VECTOR ? FITTING : THIS_VECTOR }; // in one store
    Bits channels[THIS_RUN_LENGTH];
    FOR_EACH (i, THIS_RUN_LENGTH) channels[i] = this_operands(&loaded[i], 0);
    FOR_EACH (g, THIS_RUN_GROUPS)
        FOR_EVERY (x, THIS_VECTOR, PIXELS) {
            Bits piece = no_bits();
            FOR_EACH (i, PIXELS * THIS_STORED)
                set_field(&piece, i, OPERAND_BITS,
                          get_field(&channels[g * THIS_STORED + i % THIS_STORED],
                                    x + i / THIS_STORED, OPERAND_BITS));
            store_local(to + g * call->own.this_image.plane_bytes + this_pixel_offset(x),
                        PIXELS * THIS_STORED * OPERAND_BYTES, words_from(&piece, 0));
        }
}
#else
INLINE void this_store_run(const Call *call, const this_Loaded *loaded, local uchar *to) {
    enum { VECTOR_BITS = THIS_VECTOR * OPERAND_BITS, STORED_BYTES = THIS_STORED * OPERAND_BYTES };
    enum { FIELD_BITS = VECTOR_BITS < 32 ? VECTOR_BITS : 32, FIELDS = VECTOR_BITS / FIELD_BITS };
    Bits run = no_bits();
    FOR_EACH (i, THIS_RUN_LENGTH / THIS_VECTOR) {
        Bits operands = this_operands(&loaded[i], 0);
        FOR_EACH (f, FIELDS)
            set_field(&run, i * FIELDS + f, FIELD_BITS, get_field(&operands, f, FIELD_BITS));
    }
    FOR_EACH (g, THIS_RUN_GROUPS)
        store_local(to + g * call->own.this_image.plane_bytes, STORED_BYTES,
                    words_from(&run, g * STORED_BYTES));
}

#endif

INLINE Position this_corner_of(const Call *call, const Position *patch) {
    const Image *image = &call->own.this_image;
    Position corner;
    FOR_EACH (d, IMAGE_DIMS) corner.of[d] = image->origin[d] + patch->of[d] * image->advance[d];
    return corner;
}

// Narrow loads keep too few bytes in flight for memory's latency. So the next patch's sectors are
// brought into the cache meanwhile.
INLINE void this_prefetch(const Call *call, int next, int group, int channel, uint item) {
    enum { SECTOR_BITS = 256, APART = SECTOR_BITS / THIS_BITS / THIS_VECTOR };
    if (THIS_INTERLEAVED) return;
    const Image *image = &call->own.this_image;
    Position patch = patch_at(call, next), corner = this_corner_of(call, &patch);
    NO_UNROLL
    for (uint number = item * APART; number < image->walk.places.value * THIS_RUNS;
         number += ITEMS * APART) {
        FOR_EACH (turn, THIS_VISIT_RUNS) {
            this_Run run = this_run_at(call, &corner, group, channel, number, turn);
            FOR_EACH (i, THIS_RUN_LENGTH) {
                const global uchar *from = this_address(call, run.offset + this_apart(call, i));
                if (this_has_element(&run, i)) PTX("prefetch.global.L2 [%0];" ::"l"(from));
            }
        }
    }
}

// The caller awaits any copies, and then has a barrier.
INLINE void this_stage(const Call *call, const Position *patch, int group, int channel,
                       local uchar *memory, uint item) {
    const Image *image = &call->own.this_image;
    uint count = image->walk.places.value * THIS_RUNS;
    Position corner = this_corner_of(call, patch);
#if THIS_COPIES_RUNS
    for (uint number = item; number < count; number += ITEMS) {
        this_Run run = this_run_at(call, &corner, group, channel, number, 0);
        bool is_read = this_has_element(&run, 0);
        copy_piece(shared_address(memory) + run.place, this_address(call, is_read ? run.offset : 0),
                   is_read);
    }
    commit_copies();
#else
    enum { AHEAD = THIS_VISITS_AHEAD * THIS_VISIT_RUNS };
    NO_UNROLL
    for (uint first = item; first < count; first += THIS_VISITS_AHEAD * ITEMS) {
        this_Loaded loaded[AHEAD][THIS_RUN_LENGTH / THIS_LOADED];
        int places[AHEAD];
        FOR_EACH (i, AHEAD) {
            this_Run run = this_run_at(call, &corner, group, channel,
                                       first + i / THIS_VISIT_RUNS * ITEMS, i % THIS_VISIT_RUNS);
            this_load_run(call, &run, loaded[i]);
            places[i] = run.place;
        }
        issue_loads();
        FOR_EACH (i, AHEAD) {
            if (places[i] >= 0) this_store_run(call, loaded[i], memory + places[i]);
        }
    }
#endif
}
