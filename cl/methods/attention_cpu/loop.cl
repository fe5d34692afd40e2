// The kernel for CPU devices. A work-group is one work-item, and so one core. panels.cl or rows.cl
// defines attend(call, work), which does a whole piece of work.
//
// Takes: KERNEL_ARGUMENTS, KERNEL_PARAMETERS
// Gives: clgemm_main()

// PoCL compiles three copies of a kernel's body, but a called function only once. The Call is bound
// again, so that the compiler sees its constants.
APART void do_work(KERNEL_PARAMETERS, int index) {
    Call call;
    bind_call(&call, KERNEL_ARGUMENTS);
    Work work = take_work(&call, index);
    attend(&call, &work);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    for (uint index = group_index(&call); index < call.pieces; index += group_count(&call))
        do_work(KERNEL_ARGUMENTS, index);
}
