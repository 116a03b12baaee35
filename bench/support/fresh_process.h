// Fresh processes, for states that can be measured only once.
#pragma once

#include <stddef.h>

// Runs `work` in a forked copy of this process, and brings back what it left in `result`. If the copy
// crashes, this process ends the same way.
void in_fresh_process(void (*work)(void *context), void *context, void *result, size_t result_bytes);

// Evens out what set-up left behind: all code is mapped in, and free heap pages go back to the system. So
// every contender pays a page fault for each new page that it uses, and for nothing else.
void settle_process(void);

// Runs `work` in an empty arena of malloc, where nothing that came before shapes or places its blocks.
// Returns how many more bytes glibc has handed out afterwards, overhead included. Exact
// only with malloc's thread cache off, which counts freed blocks as live.
#define NO_THREAD_CACHE "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"
size_t in_empty_arena(void (*work)(void *context), void *context);
