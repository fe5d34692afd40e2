# A made-up device, with every word that release 1.1 added. Of two with one key, the later holds.
format 1

device features=denormals,vnni,slow_local

device name="Frozen Card" driver="1.1, OpenCL 3.0" vendor=amd kind=gpu architecture=gfx9900
    generation=9900 integrated=no display=yes units=48 clock_mhz=2000 fma_rate=12000 memory_rate=600
    sub_groups=32,64 max_group=1024 local_bytes=65536 unit_local_bytes=131072 unit_registers=196608
    unit_items=2048 vector_bytes=4 cache_bytes=8388608 max_buffer_bytes=8589934592
    features=f16,f64,dot,sub_groups,shuffles

instruction mma=wmma multiply=fp8 shape=16x16x16 sub_group=32
