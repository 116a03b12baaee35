// Where the common public classes of Apple's frameworks stand in the hierarchy.
#pragma once

// NULL for a root. A class that is not known gets NSObject, from which nearly every class descends.
const char *system_superclass(const char *name);
