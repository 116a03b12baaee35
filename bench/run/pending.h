// WEAK: stands in for parts that are not in the tree yet.
#include "results/result.h"
enum {
    REPORT_HTML = 1,
    REPORT_SVG = 16
};
__attribute__((weak)) bool report_write(const struct result *const *, size_t, const char *, unsigned,
                                        GError **);
__attribute__((weak)) char *report_summary(const struct result *result);
