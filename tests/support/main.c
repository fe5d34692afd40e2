/* Each test runs in a process of its own, unless CK_FORK=no. OpenCL drivers do not survive a fork,
 * so nothing may call them before a test starts. */
#include "support/test.h"

#include <stdlib.h>

int main(void) {
    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
