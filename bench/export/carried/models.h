// The models' main library. Like the runtime's, it is shared, and holds the call sites and the method bodies.
#pragma once

#include "contender.h"

#include <dispatchbench/types.h>

db_imp model_body(size_t index);
selectors_function sent_selectors;
sites_function send_from_sites;
void sites_send_through(db_imp send);
