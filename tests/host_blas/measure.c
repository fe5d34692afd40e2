/* No test: it times dgemm on host memory, in whichever BLAS is loaded or preloaded, and checks a
 * few results. usage: measure_host_blas SIZE [CALLS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *,
            const double *, const int *, const double *, const int *, const double *, double *,
            const int *, size_t, size_t);

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double worst_error(size_t n, const double *a, const double *b, const double *c) {
    enum { SAMPLES = 64 };
    double worst = 0;
    for (size_t sample = 0; sample < SAMPLES; sample++) {
        size_t row = sample * 7919 % n;
        size_t col = n - 1 - sample * 4271 % n;
        double error = -c[row + col * n];
        for (size_t p = 0; p < n; p++) error += a[row + p * n] * b[p + col * n];
        if (!(fabs(error) <= worst)) worst = isnan(error) ? HUGE_VAL : fabs(error);
    }
    return worst;
}

int main(int argc, char **argv) {
    const double one = 1;
    const double zero = 0;
    int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    long calls = argc > 2 ? strtol(argv[2], NULL, 10) : 3;
    size_t count = (size_t)n * (size_t)n;
    double *a = n > 0 ? malloc(3 * count * sizeof *a) : NULL;
    if (!a) return EXIT_FAILURE;
    double *b = a + count;
    double *c = b + count;
    for (size_t i = 0; i < 3 * count; i++)
        a[i] = (double)((i * 0x9E3779B97F4A7C15U) >> 40) * 0x1p-23 - 1;
    for (long call = 0; call < calls; call++) {
        double start = seconds_now();
        dgemm_("N", "N", &n, &n, &n, &one, a, &n, b, &n, &zero, c, &n, 1, 1);
        double seconds = seconds_now() - start;
        printf("%.3f s, %.0f GFLOP/s\n", seconds, 2e-9 * n * n * n / seconds);
        fflush(stdout);
    }
    double error = worst_error((size_t)n, a, b, c);
    printf("worst error %.1e\n", error);
    free(a);
    return error < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
