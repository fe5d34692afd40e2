// The loop for CPU devices: a work-group is one work-item, and so one core. cpu/ has its parts.

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void clgemm_main(KERNEL_PARAMETERS) {
    Call call;
    if (!bind_call(&call, KERNEL_ARGUMENTS)) return;
    Cursor cursor = first_cursor();
    for (Work work; next_work(&call, &cursor, &work);) multiply_tile(&call, &work);
}
