#pragma once

// How many processors this process may run on, which taskset or a container can make fewer than the
// machine's.
unsigned usable_processors(void);
