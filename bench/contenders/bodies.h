// Method bodies: functions that only return a number, each at its own address, 16 bytes apart as a compiler
// would place them. A method's body has the index that the method has in its workload's `members`, and
// returns that index plus one, which shows where a send went.
#pragma once

#include <dispatchbench/types.h>
#include <glib.h>

#define NO_BODY SIZE_MAX

struct bodies;

struct bodies *bodies_new(size_t count, GError **error);

// Makes a body return what another does.
void body_imitate(struct bodies *bodies, size_t index, size_t other);

void bodies_free(struct bodies *bodies);
typedef struct bodies Bodies;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bodies, bodies_free)

db_imp body_at(const struct bodies *bodies, size_t index);

// NO_BODY for any other function, such as db_forward.
size_t body_index(const struct bodies *bodies, db_imp body);
