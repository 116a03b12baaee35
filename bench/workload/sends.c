// The compact form of a trace's sends. Programs repeat long runs of messages, which Zstandard finds.
#include "support/error.h"
#include "workload/builder.h"
#include "workload/format.h"

#include <zstd.h>

enum {
    DIGIT_BITS = 7,
    MORE_DIGITS = 1 << DIGIT_BITS,
    MOST_DIGITS = 5,
    BATCH_SENDS = 1 << 14,
    BATCH_BYTES = BATCH_SENDS * MOST_DIGITS
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_DCtx, ZSTD_freeDCtx)

static size_t put_digits(uint8_t *digits, const uint32_t *sends, size_t count)
{
    size_t size = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t message = sends[index];
        for (; message >= MORE_DIGITS; message >>= DIGIT_BITS)
            digits[size++] = (uint8_t)(message | MORE_DIGITS);
        digits[size++] = (uint8_t)message;
    }
    return size;
}

void sends_encode(const uint32_t *sends, size_t count, text_writer *write, void *destination)
{
    g_autoptr(ZSTD_CCtx) context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    uint8_t digits[BATCH_BYTES], packed[BATCH_BYTES];
    char text[(BATCH_BYTES / 3 + 2) * 4];
    int state = 0, saved = 0;
    for (size_t first = 0; first < count; first += BATCH_SENDS) {
        size_t left = count - first, unflushed;
        ZSTD_inBuffer input = {digits, put_digits(digits, sends + first, MIN(left, BATCH_SENDS)), 0};
        bool last = left <= BATCH_SENDS;
        do {
            ZSTD_outBuffer output = {packed, sizeof packed, 0};
            unflushed = ZSTD_compressStream2(context, &output, &input, last ? ZSTD_e_end : ZSTD_e_continue);
            if (ZSTD_isError(unflushed))
                g_error("out of memory while compressing a trace");
            write(destination, text, g_base64_encode_step(packed, output.pos, FALSE, text, &state, &saved));
        } while (input.pos < input.size || (last && unflushed > 0));
    }
    write(destination, text, g_base64_encode_close(FALSE, text, &state, &saved));
}

// A number whose digits may lie in two batches.
struct partial_number {
    uint64_t value;
    unsigned shift;
};

static bool take_digits(struct workload *workload, struct partial_number *partial, const uint8_t *digits,
                        size_t size, uint32_t limit, GError **error)
{
    uint32_t sends[BATCH_BYTES];
    size_t count = 0;
    struct partial_number number = *partial;
    for (size_t index = 0; index < size; index++) {
        number.value |= (uint64_t)(digits[index] % MORE_DIGITS) << number.shift;
        number.shift += DIGIT_BITS;
        if (number.value >= limit || number.shift > DIGIT_BITS * MOST_DIGITS)
            return bad_input(error, "send %zu is not one of the trace's %u messages or calls",
                             workload->send_count + count, limit);
        if (digits[index] < MORE_DIGITS) {
            sends[count++] = (uint32_t)number.value;
            number = (struct partial_number){0};
        }
    }
    *partial = number;
    builder_sends(workload, sends, count);
    return true;
}

bool sends_decode(struct workload *workload, const char *text, size_t count, uint32_t limit, GError **error)
{
    if (count > WORKLOAD_SEND_LIMIT)
        return bad_input(error, "more than the limit of %d sends", WORKLOAD_SEND_LIMIT);
    size_t packed_size;
    g_autofree uint8_t *packed = g_base64_decode(text, &packed_size);
    ZSTD_inBuffer input = {packed, packed_size, 0};
    g_autoptr(ZSTD_DCtx) context = ZSTD_createDCtx();
    struct partial_number partial = {0};
    uint8_t digits[BATCH_BYTES];
    for (size_t to_come = 1; to_come > 0;) {
        ZSTD_outBuffer output = {digits, sizeof digits, 0};
        to_come = ZSTD_decompressStream(context, &output, &input);
        if (ZSTD_isError(to_come) || (to_come > 0 && output.pos == 0 && input.pos == input.size))
            return bad_input(error, "the compressed sends are damaged or cut short");
        if (!take_digits(workload, &partial, digits, output.pos, limit, error))
            return false;
        if (workload->send_count > count)
            return bad_input(error, "holds more sends than the count of %zu", count);
    }
    return (workload->send_count == count && partial.shift == 0) ||
           bad_input(error, "holds %zu sends, but the count is %zu", workload->send_count, count);
}
