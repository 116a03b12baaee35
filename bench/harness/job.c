#include "harness/job.h"

void reading_fail(struct reading *reading, enum case_status status, const char *format, ...)
{
    if (reading->status != CASE_OK)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(reading->message, sizeof reading->message, format, arguments);
    va_end(arguments);
    reading->status = status;
}

void reading_count(struct reading *reading, const char *name, uint64_t value)
{
    g_assert(reading->count_count < G_N_ELEMENTS(reading->counts));
    reading->counts[reading->count_count].name = name;
    reading->counts[reading->count_count++].value = value;
}

double seconds_for(const struct job *job, double seconds)
{
    return seconds * (job->mode == MODE_QUICK ? 0.4 : job->mode == MODE_FULL ? 2 : 1);
}
