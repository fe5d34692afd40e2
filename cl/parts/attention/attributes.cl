// What a vendor's compiler is told about a kernel whose work-items all run the same code.
//
// Takes:
//   SUB_GROUP_SIZE  that Intel's compiler must use, or 0 if it may choose
// Gives: KERNEL_ATTRIBUTES

#if SUB_GROUP_SIZE
#define KERNEL_ATTRIBUTES __attribute__((intel_reqd_sub_group_size(SUB_GROUP_SIZE)))
#else
#define KERNEL_ATTRIBUTES
#endif
