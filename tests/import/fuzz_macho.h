#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whether the bytes make a workload. Aborts if they give neither a workload nor a bad-input error.
bool imports(const uint8_t *data, size_t size);
