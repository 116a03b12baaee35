#include "results/format.h"

#include <glib.h>
#include <math.h>

static struct formatted three_digits(double value, const char *suffix)
{
    struct formatted result = {"n/a"};
    double size = fabs(value);
    if (isinf(value))
        g_strlcpy(result.text, "∞", sizeof result.text);
    else if (size >= 1e9 || value == 0)
        g_snprintf(result.text, sizeof result.text, "%.3g%s", value, suffix);
    else if (size >= 99.95)
        g_snprintf(result.text, sizeof result.text, "%.0f%s", value, suffix);
    else if (!isnan(value))
        g_snprintf(result.text, sizeof result.text, "%#.3g%s", value, suffix);
    return result;
}

static struct formatted scaled(double value, double step, const char *const units[static 4])
{
    size_t unit = 0;
    for (; unit < 3 && fabs(value) >= step - 0.5; unit++)
        value /= step;
    return three_digits(value, units[unit]);
}

struct formatted format_time(double nanoseconds)
{
    if (nanoseconds != 0 && fabs(nanoseconds) < 0.01) // far below a cycle, where digits would mean nothing
        return (struct formatted){"<0.01 ns"};
    return scaled(nanoseconds, 1000, (const char *[]){" ns", " µs", " ms", " s"});
}

struct formatted format_bytes(double bytes)
{
    if (fabs(bytes) < 100 && bytes == round(bytes)) {
        struct formatted result;
        g_snprintf(result.text, sizeof result.text, "%.0f B", bytes);
        return result;
    }
    return scaled(bytes, 1024, (const char *[]){" B", " KiB", " MiB", " GiB"});
}

struct formatted format_value(double value, const char *unit)
{
    return strcmp(unit, "bytes") == 0 ? format_bytes(value) : format_time(value);
}

double as_printed(double value, const char *unit)
{
    double number = g_ascii_strtod(format_value(value, unit).text, NULL),
           step = strcmp(unit, "bytes") == 0 ? 1024 : 1000;
    return number > 0 ? number * pow(step, round(log(value / number) / log(step))) : value;
}

struct formatted format_count(double count)
{
    struct formatted result;
    g_autoptr(GString) digits = g_string_new(NULL);
    g_string_printf(digits, "%.0f", count);
    for (gssize at = (gssize)digits->len - 3; at > (count < 0); at -= 3)
        g_string_insert_c(digits, at, ',');
    g_strlcpy(result.text, digits->str, sizeof result.text);
    return result;
}

struct formatted format_ratio(double ratio)
{
    return three_digits(ratio, "x");
}

struct formatted format_change(double ratio)
{
    if (!(ratio < 11)) // "+4900%" is harder to read than "50.0x"
        return format_ratio(ratio);
    struct formatted result;
    g_snprintf(result.text, sizeof result.text, "%+.1f%%", (ratio - 1) * 100);
    return result;
}
