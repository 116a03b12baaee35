// The hash of names reads whole blocks, so it must stop at a page's end and ignore what follows a name.
#include "../../dispatch/name_hash.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LONGEST = 200,
    NAMES = 1 << 16,
    BUCKETS = 1 << 8
};

TEST(a_name_hashes_alike_wherever_it_lies_before_an_unmapped_page)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
    for (size_t length = 0; length <= LONGEST; length++) {
        for (size_t index = 0; index < length; index++)
            pages[index] = (char)(1 + (index * 37 + length) % 255);
        for (size_t gap = 0; gap <= 2 * (size_t)HASH_BLOCK_BYTES; gap++) {
            char *end = memset(pages + page - gap, 0xFF, gap);
            assert_int_equal(db_name_hash(memcpy(end - length - 1, pages, length + 1)), db_name_hash(pages));
        }
    }
    munmap(pages, 2 * page);
}

static int by_value(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

// Chi-squared over one byte of the hashes. Random ones give 255, give or take 23.
static size_t unevenness(const uint64_t *hashes, unsigned shift)
{
    size_t counts[BUCKETS] = {0}, squares = 0;
    for (size_t index = 0; index < NAMES; index++)
        counts[(hashes[index] >> shift) % BUCKETS]++;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        squares += counts[bucket] * counts[bucket];
    return squares / (NAMES / BUCKETS) - NAMES;
}

// The tables take a mark from byte 0, a fingerprint from bytes 1 and 2, and a place from the top.
TEST(sequential_names_spread_evenly_wherever_their_number_stands)
{
    static uint64_t hashes[NAMES];
    static const char stem[] = "tableView:didEndDisplayingCell:forRowAtIndexPath:withOptions:";
    for (int length = 0; length < (int)sizeof stem; length++) {
        for (size_t index = 0; index < NAMES; index++) {
            char name[LONGEST];
            snprintf(name, sizeof name, "%.*s%zu:", length, stem, index);
            hashes[index] = db_name_hash(name);
        }
        for (const unsigned *shift = (const unsigned[]){0, 8, 16, 48, 56, 64}; *shift < 64; shift++)
            assert_in_range(unevenness(hashes, *shift), 0, 8 * BUCKETS);
        qsort(hashes, NAMES, sizeof *hashes, by_value);
        for (size_t index = 1; index < NAMES; index++)
            assert_true(hashes[index] != hashes[index - 1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_hashes_alike_wherever_it_lies_before_an_unmapped_page),
        cmocka_unit_test(sequential_names_spread_evenly_wherever_their_number_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
