# A made-up device, with every word. Of two with one key, the later holds.
format 1

device vendor=nvidia vendor=intel kind=cpu integrated=yes sub_groups=4,8,16,128
    features=tf32,ptx,async_copy,tma,block_io,block_2d

device name="Frozen Card" driver="1.0, OpenCL 1.2" vendor=amd kind=gpu architecture=gfx9900
    generation=9900 integrated=no units=48 eus=96 clock_mhz=2000 sub_groups=32,64 max_group=1024
    local_bytes=65536 unit_local_bytes=131072 unit_registers=196608 unit_items=2048 vector_bytes=4
    cache_bytes=8388608 max_buffer_bytes=8589934592 features=f16,bf16,f64,dot

instruction mma=wmma multiply=f16 shape=16x16x16 sub_group=32
