// JSON as one flat array, with its strings turned into a workload's names on the way in.
// A large workload has millions of strings, and a tree of them costs too much time and memory.
#pragma once

#include "workload/workload.h"

enum token_kind {
    TOKEN_NULL,
    TOKEN_BOOLEAN,
    TOKEN_COUNT,     // a whole number that fits `value`
    TOKEN_NUMBER,    // any other number
    TOKEN_NAME,      // `value` is a name_number; keys are names too
    TOKEN_LONG_TEXT, // too long for a name: `value` is an index in `long_texts`
    TOKEN_ARRAY,     // `value` tokens follow that are inside it
    TOKEN_OBJECT     // the same, as key, value, key, value
};

struct token {
    enum token_kind kind;
    uint32_t value;
};

struct tokens {
    GArray *array; // of struct token
    GPtrArray *long_texts;
};

// Fills `tokens`, which the caller clears even after a failure.
bool tokens_parse(struct tokens *tokens, struct workload *names, const char *text, size_t size,
                  const char *path, GError **error);
void tokens_clear(struct tokens *tokens);

// The token after this value and everything inside it.
static inline const struct token *token_after(const struct token *token)
{
    return token + 1 + (token->kind >= TOKEN_ARRAY ? token->value : 0);
}
