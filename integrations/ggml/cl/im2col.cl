// Unfolds (width, height, channels, images) into a row of (taps, channels) for each output pixel.

kernel void im2col(TENSOR(out), TENSOR(in), Window window) {
    uint width = window.filter_width, taps = width * window.filter_height;
    EACH_ROW(row, rows_of(out)) {
        Place at = place_of(row, out);
        Row to = ROW(out, at);
        EACH_COLUMN(i, out.size0) {
            uint channel = (uint)i / taps, tap = (uint)i % taps;
            // A place in the padding before the image wraps around, to beyond its end.
            uint x = at.i1 * window.stride_x + tap % width * window.dilation_x - window.pad_x;
            uint y = at.i2 * window.stride_y + tap / width * window.dilation_y - window.pad_y;
            bool is_inside = x < in.size0 && y < in.size1;
            put(to, i, is_inside ? get(ROW(in, place_at(y, channel, at.i3)), x) : 0);
        }
    }
}
