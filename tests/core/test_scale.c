// Right answers past the sizes where 16-bit numbers run out, and level memory over a million changes.
#include "core/world.h"

static void assert_answer(db_class *cls, db_selector sent, db_imp expected)
{
    assert_ptr_equal(db_lookup(&(db_object){cls}, sent), expected);
}

TEST(selectors_grow_to_300000_while_caches_are_warm)
{
    enum {
        IMAGES = 10,
        CLASSES = 300,
        METHODS = 100,
        PER_IMAGE = CLASSES * METHODS
    };
    static db_class *classes[IMAGES][CLASSES];
    const db_selector *references[IMAGES];
    db_class *root = NULL;
    for (size_t step = 0; step < IMAGES; step++) {
        db_image *image = new_image();
        root = root ? root : new_class(image, "Root", NULL, "");
        struct db_names names = numbered_names(step * PER_IMAGE, PER_IMAGE);
        for (size_t index = 0; index < CLASSES; index++)
            classes[step][index] =
                new_numbered_class(image, text("C%zu.%zu", step, index), root,
                                   (struct db_names){names.items + index * METHODS, METHODS},
                                   step * PER_IMAGE + index * METHODS);
        assert_ok(db_image_set_selector_references(image, names, &references[step]));
        load(image);
        // All of the new selectors, and a sample of the old ones.
        for (size_t number = 0; number < (step + 1) * PER_IMAGE;
             number += number < step * PER_IMAGE ? 8 : 1) {
            size_t owner = number / PER_IMAGE, index = number % PER_IMAGE;
            assert_answer(classes[owner][index / METHODS], references[owner][index], numbered_body(number));
        }
    }
    // These are a multiple of 65,536 away from a selector that the class has cached.
    for (size_t number = 65536; number < IMAGES * PER_IMAGE; number += 65536) {
        db_selector far = references[number / PER_IMAGE][number % PER_IMAGE];
        assert_answer(classes[0][0], far, db_forward);
        assert_int_equal(selector(text("n%zu:", number)), far);
        assert_string_equal(db_selector_name(runtime, far), text("n%zu:", number));
    }
}

// A cache that keeps only part of each selector could take a later one for one that it holds.
TEST(a_small_warm_cache_mistakes_no_later_selector_for_its_own)
{
    enum {
        STEP = 20000
    };
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "-a -b -c");
    load(app);
    for (size_t first = 0; first < 300000; first += STEP) {
        for (const char *name = "abcabc"; *name; name++)
            assert_answer(root, selector(text("%c", *name)), body(text("-[Root %c]", *name)));
        db_image *late = new_image();
        const db_selector *references = NULL;
        assert_ok(db_image_set_selector_references(late, numbered_names(first, STEP), &references));
        load(late);
        for (size_t index = 0; index < STEP; index++) {
            db_imp cached = db_cached(root, references[index], NULL);
            assert_true(!cached || cached == db_forward);
        }
    }
}

TEST(one_class_has_70000_methods)
{
    enum {
        METHODS = 70000
    };
    db_image *app = new_image();
    struct db_names names = numbered_names(0, METHODS);
    db_class *cls = new_numbered_class(app, "Wide", NULL, names, 0);
    load(app);
    // With no cache to fill, a sample is enough, and a linear search has time for no more.
    for (size_t pass = 0; pass < 2; pass++)
        for (size_t index = 0; index < METHODS; index += strategy->fill ? 1 : 97)
            assert_answer(cls, selector(names.items[index]), numbered_body(index));
}

TEST(more_than_65536_classes_are_active)
{
    enum {
        CLASSES = 70000
    };
    static db_class *classes[CLASSES];
    db_image *app = new_image(), *late = new_image();
    db_class *root = new_class(app, "Root", NULL, "-inherited");
    struct db_names names = numbered_names(0, CLASSES);
    for (size_t index = 0; index < CLASSES; index++)
        classes[index] = new_numbered_class(app, names.items[index], root, DB_NAME_ARRAY("own"), index);
    new_category(late, "Late", root, "-inherited -own");
    load(app);
    db_selector own = selector("own"), inherited = selector("inherited");
    for (size_t pass = 0; pass < 4; pass++) {
        if (pass == 3)
            load(late);
        db_imp expected = body(pass == 3 ? "-[Root(Late) inherited]" : "-[Root inherited]");
        for (size_t index = 0; index < CLASSES; index++) {
            assert_answer(classes[index], own, numbered_body(index));
            assert_answer(classes[index], inherited, expected);
        }
    }
}

TEST(memory_stays_level_over_a_million_changes)
{
    enum {
        CHANGES = 1000000,
        SETTLING = 50000
    };
    db_image *app = new_image();
    db_class *root = new_class(app, "Root", NULL, "-one -two");
    db_class *parents[] = {root, new_class(app, "Step", root, "")};
    db_class *son = new_class(app, "Son", root, "");
    load(app);
    db_selector sent = selector("one");
    db_method_handle one = method(root, "one"), two = method(root, "two");
    uint64_t peaks[2] = {0};
    for (size_t change = 0; change < CHANGES; change++) {
        if (change % 8 == 0)
            db_flush_caches(runtime, root);
        else if (change % 8 == 1)
            assert_ok(db_class_set_superclass(son, parents[change / 8 % 2], NULL));
        else if (change % 8 == 2)
            assert_ok(db_class_replace_method(root, sent, numbered_body(change), "v@:", NULL));
        else if (change % 8 == 3)
            db_method_set_imp(one, numbered_body(change));
        else
            db_method_exchange(one, two);
        assert_answer(son, sent, db_method_imp(one));
        uint64_t live = db_runtime_usage(runtime).heap.live_bytes, *peak = &peaks[change >= SETTLING];
        *peak = live > *peak ? live : *peak;
    }
    assert_in_range(peaks[1], 0, peaks[0] + 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(selectors_grow_to_300000_while_caches_are_warm),
        WORLD_TEST(a_small_warm_cache_mistakes_no_later_selector_for_its_own),
        WORLD_TEST(one_class_has_70000_methods),
        WORLD_TEST(more_than_65536_classes_are_active),
        WORLD_TEST(memory_stays_level_over_a_million_changes),
    };
    return run_for_strategies("", tests, COUNT_OF(tests));
}
