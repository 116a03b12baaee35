#pragma once

#include "workload/workload.h"

// The same app as if the code of its categories had been written in their classes: each class has one list,
// with the methods that win. Categories of prelinked images are the system's, and stay, unless every image
// is prelinked. The copy has the same classes and messages at the same indexes, and sends each message once.
struct workload *workload_with_categories_folded(const struct workload *source);
