#include "calls.h"

#include <clblast.h>

namespace {

// The two interfaces have enums of their own, with the same values.
struct AnyEnum {
    int value;
    template <typename Enum> operator Enum() const { return static_cast<Enum>(value); }
};

#define C_FUNCTIONS(letter, T)                                                                     \
    struct Functions##letter {                                                                     \
        using Type = T;                                                                            \
        static constexpr auto gemm = CLBlast##letter##gemm;                                        \
        static constexpr auto with_temp = CLBlast##letter##gemmWithTempBuffer;                     \
        static constexpr auto batched = CLBlast##letter##gemmBatched;                              \
        static constexpr auto strided = CLBlast##letter##gemmStridedBatched;                       \
        static constexpr auto gemv = CLBlast##letter##gemv;                                        \
        static constexpr auto conv = CLBlast##letter##convgemm;                                    \
        template <typename... Args> static auto temp_size(size_t *bytes, Args... args) {           \
            return CLBlast##letter##GemmTempBufferSize(args..., bytes);                            \
        }                                                                                          \
    }

C_FUNCTIONS(S, float);
C_FUNCTIONS(D, double);
C_FUNCTIONS(H, cl_half);

template <typename T> struct Templates {
    using Type = T;
    template <typename... Args> static auto gemm(Args... args) { return clblast::Gemm<T>(args...); }
    static constexpr auto with_temp = clblast::Gemm<T>;
    static constexpr auto batched = clblast::GemmBatched<T>;
    static constexpr auto strided = clblast::GemmStridedBatched<T>;
    static constexpr auto gemv = clblast::Gemv<T>;
    static constexpr auto conv = clblast::Convgemm<T>;
    // NOLINTNEXTLINE(readability-non-const-parameter): it is written, through a reference
    template <typename... Args> static auto temp_size(size_t *bytes, Args... args) {
        return clblast::GemmTempBufferSize<T>(args..., *bytes);
    }
};

template <typename Action> int spell(int spelling, Action action) {
    switch (spelling) {
    case 0: return int(action(FunctionsS()));
    case 1: return int(action(FunctionsD()));
    case 2: return int(action(FunctionsH()));
    case 3: return int(action(Templates<float>()));
    case 4: return int(action(Templates<double>()));
    default: return int(action(Templates<cl_half>()));
    }
}

size_t stride_of(const operand &matrix) { return matrix.offsets[1] - matrix.offsets[0]; }

template <typename Api> auto run_product(product_call p, cl_event *event) {
    typename Api::Type alphas[MAX_BATCH] = {};
    typename Api::Type betas[MAX_BATCH] = {};
    clgemm_encode(type_of_spelling(p.spelling), p.alphas, MAX_BATCH, alphas, 0);
    clgemm_encode(type_of_spelling(p.spelling), p.betas, MAX_BATCH, betas, 0);
    const AnyEnum layout{p.layout}, trans_a{p.trans_a}, trans_b{p.trans_b};
    const operand &a = p.a, &b = p.b, &c = p.c;
    const bool plain = p.trans_a == CLBlastTransposeNo;
    switch (p.routine) {
    case GEMM:
        return Api::gemm(layout, trans_a, trans_b, p.m, p.n, p.k, *alphas, a.buffer, *a.offsets,
                         a.ld, b.buffer, *b.offsets, b.ld, *betas, c.buffer, *c.offsets, c.ld,
                         &p.queue, event);
    case GEMM_WITH_TEMP:
        return Api::with_temp(layout, trans_a, trans_b, p.m, p.n, p.k, *alphas, a.buffer,
                              *a.offsets, a.ld, b.buffer, *b.offsets, b.ld, *betas, c.buffer,
                              *c.offsets, c.ld, &p.queue, event, p.temp);
    case GEMM_BATCHED:
        return Api::batched(layout, trans_a, trans_b, p.m, p.n, p.k, alphas, a.buffer, a.offsets,
                            a.ld, b.buffer, b.offsets, b.ld, betas, c.buffer, c.offsets, c.ld,
                            p.batch, &p.queue, event);
    case GEMM_STRIDED:
        return Api::strided(layout, trans_a, trans_b, p.m, p.n, p.k, *alphas, a.buffer, *a.offsets,
                            a.ld, stride_of(a), b.buffer, *b.offsets, b.ld, stride_of(b), *betas,
                            c.buffer, *c.offsets, c.ld, stride_of(c), p.batch, &p.queue, event);
    default:
        return Api::gemv(layout, trans_a, plain ? p.m : p.k, plain ? p.k : p.m, *alphas, a.buffer,
                         *a.offsets, a.ld, b.buffer, *b.offsets, b.ld, *betas, c.buffer, *c.offsets,
                         c.ld, &p.queue, event);
    }
}

} // namespace

clgemm_type type_of_spelling(int spelling) {
    const clgemm_type types[TYPES] = {CLGEMM_F32, CLGEMM_F64, CLGEMM_F16};
    return types[spelling % TYPES];
}

int call_product(const product_call *call, cl_event *event) {
    return spell(call->spelling,
                 [&](auto api) { return run_product<decltype(api)>(*call, event); });
}

int call_temp_size(const product_call *call, size_t *bytes) {
    product_call p = *call;
    return spell(p.spelling, [&](auto api) {
        return decltype(api)::temp_size(bytes, AnyEnum{p.layout}, AnyEnum{p.trans_a},
                                        AnyEnum{p.trans_b}, p.m, p.n, p.k, *p.a.offsets, p.a.ld,
                                        *p.b.offsets, p.b.ld, *p.c.offsets, p.c.ld, &p.queue);
    });
}

int call_conv(const conv_call *call, cl_event *event) {
    conv_call c = *call;
    return spell(c.spelling, [&](auto api) {
        return decltype(api)::conv(AnyEnum{c.mode}, c.channels, c.h.size, c.w.size, c.h.filter,
                                   c.w.filter, c.h.pad, c.w.pad, c.h.stride, c.w.stride,
                                   c.h.dilation, c.w.dilation, c.filters, c.batch, c.image.buffer,
                                   *c.image.offsets, c.filter.buffer, *c.filter.offsets,
                                   c.result.buffer, *c.result.offsets, &c.queue, event);
    });
}

int call_clear_cache(int spelling) {
    return spelling < TYPES ? int(CLBlastClearCache()) : int(clblast::ClearCache());
}
