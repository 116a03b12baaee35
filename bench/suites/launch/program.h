// The program that the launch suite times:
//   dispatchbench-launch STRATEGY LIBRARY CATEGORIES [PRELOAD]
// It opens LIBRARY, and takes the strategy from there if that is a plug-in. It fails unless PRELOAD serves
// malloc, and prints the runtime's number of allocator calls.
#pragma once

#define EMPTY_LAUNCH "empty"

enum {
    LAUNCH_CATEGORY_LIMIT = 65536,
    LAUNCH_WRONG_ANSWER = 3 // an exit status
};
