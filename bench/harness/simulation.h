// Counts what timed regions execute, in a worker that runs under Valgrind's Callgrind.
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SIMULATED_MACHINE "Callgrind with two first-level caches of 32 KiB, 8 ways and 64-byte lines"

// Whether Valgrind's headers were there when this was compiled.
bool simulation_is_built_in(void);

// The command to put before the worker's. Free it with g_strfreev().
char **simulation_command(const char *file);

// Measures the job's present case once, in a fresh process, and leaves only the simulated counts in its
// reading. `file` is the one in the command.
struct job;
void simulate_case(struct job *job, void (*measure)(struct job *job), const char *file);

// For the timer, which within simulate_case() runs each region a fixed number of times and reads no clock.
bool is_simulating(void);
void simulation_restart(void); // forgets what has been counted, as for a warming call
void simulation_count(void (*region)(void *context), void *context);

#ifdef __cplusplus
}
#endif
