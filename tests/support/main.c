#include "support/suite.h"

int main(int argc, char **argv)
{
    Suite *suite = suite_create(argc > 0 ? argv[0] : "tests");
    TCase *tests = tcase_create("all");

    tcase_set_timeout(tests, 0);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner), ran = srunner_ntests_run(runner);
    srunner_free(runner);
    return failed > 0 || ran == 0;
}
