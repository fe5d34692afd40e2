// PoCL 3 reads the 900 KB of opencl-c.h twice for every program. src/runtime/cache/build.c has it
// skip that header, and puts this file in front of the program. It declares the built-in functions
// that cl/ calls, and the mathematical ones that a new post-op is likely to call. Each is declared
// for all the element types of its kind, so that no call picks the wrong overload.
#ifdef SKIPS_OPENCL_HEADER

#define BUILT_IN __attribute__((overloadable))
#define OF_VALUES __attribute__((overloadable, const)) // touches no memory

#define DECLARE_NUMBER(type)                                                                       \
    type OF_VALUES min(type, type);                                                                \
    type OF_VALUES max(type, type);                                                                \
    type OF_VALUES clamp(type, type, type);                                                        \
    int OF_VALUES convert_int_sat(type);                                                           \
    int OF_VALUES convert_int_sat_rte(type);                                                       \
    float OF_VALUES convert_float_rtz(type);
#define DECLARE_INTEGER(type)                                                                      \
    DECLARE_NUMBER(type)                                                                           \
    type OF_VALUES mul_hi(type, type);
#define DECLARE_REAL(type)                                                                         \
    DECLARE_NUMBER(type)                                                                           \
    type OF_VALUES fabs(type);                                                                     \
    type OF_VALUES floor(type);                                                                    \
    type OF_VALUES rint(type);                                                                     \
    type OF_VALUES exp(type);                                                                      \
    type OF_VALUES exp2(type);                                                                     \
    type OF_VALUES erfc(type);                                                                     \
    type OF_VALUES erf(type);                                                                      \
    type OF_VALUES expm1(type);                                                                    \
    type OF_VALUES log(type);                                                                      \
    type OF_VALUES log1p(type);                                                                    \
    type OF_VALUES sqrt(type);                                                                     \
    type OF_VALUES pow(type, type);                                                                \
    type OF_VALUES tanh(type);                                                                     \
    type OF_VALUES fmin(type, type);                                                               \
    type OF_VALUES fmax(type, type);                                                               \
    type OF_VALUES copysign(type, type);                                                           \
    type OF_VALUES ldexp(type, int);                                                               \
    int OF_VALUES ilogb(type);                                                                     \
    int OF_VALUES isnan(type);                                                                     \
    int OF_VALUES isfinite(type);                                                                  \
    void BUILT_IN vstore_half_rte(type, size_t, private half *);
#define DECLARE_WIDTH(n)                                                                           \
    float##n __attribute__((overloadable, pure)) vload_half##n(size_t, const private half *);      \
    void BUILT_IN vstore_half##n##_rte(float##n, size_t, global half *);

DECLARE_INTEGER(char)
DECLARE_INTEGER(uchar)
DECLARE_INTEGER(short)
DECLARE_INTEGER(ushort)
DECLARE_INTEGER(int)
DECLARE_INTEGER(uint)
DECLARE_INTEGER(long)
DECLARE_INTEGER(ulong)
DECLARE_REAL(float)
DECLARE_REAL(double)
DECLARE_WIDTH()
DECLARE_WIDTH(2)
DECLARE_WIDTH(4)
DECLARE_WIDTH(8)
DECLARE_WIDTH(16)

int4 OF_VALUES convert_int4(char4);
int4 OF_VALUES convert_int4(uchar4);

size_t OF_VALUES get_global_id(uint);
size_t OF_VALUES get_global_size(uint);
size_t OF_VALUES get_group_id(uint);
size_t OF_VALUES get_local_id(uint);
uint OF_VALUES get_work_dim(void);
size_t OF_VALUES get_num_groups(uint);
void __attribute__((overloadable, convergent)) barrier(cl_mem_fence_flags);
uint BUILT_IN atomic_and(volatile global uint *, uint);
uint BUILT_IN atomic_or(volatile global uint *, uint);
int BUILT_IN atomic_max(volatile local int *, int);
uint BUILT_IN atomic_cmpxchg(volatile global uint *, uint, uint);

#endif
