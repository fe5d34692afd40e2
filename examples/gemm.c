// The shortest use of clgemm. Build it with: cc gemm.c $(pkg-config --cflags --libs clgemm)
#include <clgemm.h>
#include <stdio.h>

// C = A * B, where A is m by k and B is k by n.
static clgemm_status multiply(cl_command_queue queue, int m, int n, int k, cl_mem a, cl_mem b,
                              cl_mem c) {
    clgemm_context *context = NULL; // a real program keeps it: it holds the compiled kernels
    clgemm_status status = clgemm_context_create_for_queue(queue, NULL, &context);
    if (status == CLGEMM_SUCCESS)
        status =
            clgemm_gemm(context, queue, CLGEMM_F32, CLGEMM_ROW_MAJOR, CLGEMM_NO_TRANS,
                        CLGEMM_NO_TRANS, m, n, k, 1, a, 0, k, b, 0, n, 0, c, 0, n, 0, NULL, NULL);
    if (status != CLGEMM_SUCCESS) fprintf(stderr, "%s\n", clgemm_last_error());
    clgemm_context_destroy(context);
    return status;
}

// The rest is plain OpenCL.
int main(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
        fprintf(stderr, "no OpenCL device\n");
        return 1;
    }
    cl_context cl = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(cl, device, 0, NULL);

    float left[2][3] = {{1, 2, 3}, {4, 5, 6}};
    float right[3][2] = {{7, 8}, {9, 10}, {11, 12}};
    float product[2][2] = {{0}};
    cl_mem a = clCreateBuffer(cl, CL_MEM_COPY_HOST_PTR, sizeof left, left, NULL);
    cl_mem b = clCreateBuffer(cl, CL_MEM_COPY_HOST_PTR, sizeof right, right, NULL);
    cl_mem c = clCreateBuffer(cl, CL_MEM_READ_WRITE, sizeof product, NULL, NULL);

    bool done = multiply(queue, 2, 2, 3, a, b, c) == CLGEMM_SUCCESS &&
                clEnqueueReadBuffer(queue, c, CL_TRUE, 0, sizeof product, product, 0, NULL, NULL) ==
                    CL_SUCCESS;
    for (int row = 0; done && row < 2; row++)
        printf("%g %g\n", (double)product[row][0], (double)product[row][1]);

    clReleaseMemObject(a);
    clReleaseMemObject(b);
    clReleaseMemObject(c);
    clReleaseCommandQueue(queue);
    clReleaseContext(cl);
    return done ? 0 : 1;
}
