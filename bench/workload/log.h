// Apple's message log: one "SIGN RECEIVER IMPLEMENTER SELECTOR" a line, plain or gzip.
#pragma once

#include "workload/prepare.h"

// Key-value observing gives an observed object a subclass made at run time, named for its own class.
#define OBSERVER_PREFIX "NSKVONotifying_"

struct log_message {
    name_number receiver, implementer, selector;
    bool to_class;
};

// Replaces the workload's trace. With `preparation->built_from_log`, the classes come from the log too.
// A receiver that the workload lacks is left as NO_CLASS.
bool log_read(struct workload *workload, const char *path, struct preparation *preparation, GError **error);

// Like workload_find_class(), but also takes a Swift class as Apple's runtime shows it: "Model.Store" for
// _TtC5Model5Store.
uint32_t find_logged_class(const struct workload *workload, const char *name);

// Each adds an image of classes that only the log tells of, with the methods that it shows them to have.
// `messages` holds struct log_message. The second returns how many classes it added.
void infer_all_classes(struct workload *workload, const GArray *messages);
uint32_t infer_observer_classes(struct workload *workload, const GArray *messages);
