#include "support/processors.h"

#include <glib.h>
#include <sched.h>

// GLib looks at the affinity only from 2.80 on.
unsigned usable_processors(void)
{
    cpu_set_t allowed[8192 / CPU_SETSIZE]; // the most that Linux can be built for
    return sched_getaffinity(0, sizeof allowed, allowed) == 0 ? (unsigned)CPU_COUNT_S(sizeof allowed, allowed)
                                                              : g_get_num_processors();
}
