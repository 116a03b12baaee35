// Each value of WITHOUT leaves out its part of tuned and the ones before it. test_random.c checks their
// answers.
#include "core/meter.h"
#include "core/parts.h"

TEST(each_variant_lacks_one_more_part)
{
    for (size_t left_out = 0; left_out < COUNT_OF(tuned_variants); left_out++) {
        strategy = tuned_variants[left_out];
        meter_start(DB_POLICY_DEFAULT);
        db_image *app = new_image(), *late = new_image();
        db_class *root = new_class(app, "Root", NULL, "-run -walk");
        new_category(late, "Late", root, "-walk");
        load(app);
        db_selector run = selector("run");
        size_t probes = 0;
        assert_null(db_cached(root, run, &probes));
        assert_send_calls(root, "-run", "-[Root run]");
        assert_send_calls(root, "-walk", "-[Root walk]");
        load(late);

        assert_int_equal(db_cached(root, run, NULL) == NULL, left_out >= 1);
        assert_int_equal(db_runtime_usage(runtime).rewritten_bytes > 0, left_out >= 2);
        assert_int_equal(probes, left_out >= 3 ? 1 : 2);
        assert_int_equal(run == (db_selector)db_selector_name(runtime, run), left_out >= 4);
        assert_send_calls(root, "-walk", "-[Root(Late) walk]");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORLD_TEST(each_variant_lacks_one_more_part)};
    return run_for_strategies("tuned", tests, COUNT_OF(tests));
}
