// The compact form of a trace's sends. Programs repeat long runs of messages, which deflate finds.
#include "support/error.h"
#include "workload/builder.h"
#include "workload/format.h"

#include <zlib.h>

enum {
    DIGIT_BITS = 7,
    MORE_DIGITS = 1 << DIGIT_BITS,
    MOST_DIGITS = 5
};

char *sends_encode(const struct workload *workload)
{
    g_autofree uint8_t *digits = g_malloc(workload->send_count * MOST_DIGITS);
    size_t size = 0;
    for (size_t index = 0; index < workload->send_count; index++) {
        uint32_t message = workload->sends[index];
        for (; message >= MORE_DIGITS; message >>= DIGIT_BITS)
            digits[size++] = (uint8_t)(message | MORE_DIGITS);
        digits[size++] = (uint8_t)message;
    }
    uLongf packed_size = compressBound(size);
    g_autofree uint8_t *packed = g_malloc(packed_size);
    if (compress(packed, &packed_size, digits, size) != Z_OK)
        g_error("out of memory while compressing a trace");
    return g_base64_encode(packed, packed_size);
}

bool sends_decode(struct workload *workload, const char *text, size_t count, GError **error)
{
    if (count > WORKLOAD_SEND_LIMIT)
        return bad_input(error, "more than the limit of %d sends", WORKLOAD_SEND_LIMIT);
    size_t packed_size;
    g_autofree uint8_t *packed = g_base64_decode(text, &packed_size);
    // Deflate shrinks nothing by more than 1032 to 1, so a false count cannot claim much memory.
    uLongf size = MIN(count * MOST_DIGITS, packed_size * 1032);
    g_autofree uint8_t *digits = g_malloc(size + 1);
    if (uncompress(digits, &size, packed, packed_size) != Z_OK)
        return bad_input(error, "the compressed sends are damaged or cut short");

    uint64_t message = 0;
    unsigned shift = 0;
    for (size_t index = 0; index < size; index++) {
        message |= (uint64_t)(digits[index] % MORE_DIGITS) << shift;
        shift += DIGIT_BITS;
        if (message >= workload->message_count || shift > DIGIT_BITS * MOST_DIGITS)
            return bad_input(error, "send %zu is not one of the trace's %u messages", workload->send_count,
                             workload->message_count);
        if (digits[index] < MORE_DIGITS) {
            builder_send(workload, (uint32_t)message);
            message = shift = 0;
        }
    }
    return (workload->send_count == count && shift == 0) ||
           bad_input(error, "holds %zu sends, but the count is %zu", workload->send_count, count);
}
