// Builds a workload in place: make one, add to it in load and link order, and call builder_finish().
// A finished workload may be added to and finished again, unless it came from workload_map().
//
// A returned pointer lasts until the next entry of its kind is added, and the text of a name until the
// next name is.
#pragma once

#include "workload/workload.h"

struct workload *builder_new(const char *name);
// Has every name of `source` under the same number, and nothing else.
struct workload *builder_new_with_names(const struct workload *source);
// Takes the name from a path: "logs/mail.log.gz" gives "mail".
struct workload *builder_new_for_file(const char *path);

name_number builder_name(struct workload *workload, const char *text);
name_number builder_name_bytes(struct workload *workload, const char *text, size_t length);

// Classes and categories join the newest image. `superclass` is NO_NAME for a root.
struct workload_image *builder_image(struct workload *workload, name_number name);
struct workload_class *builder_class(struct workload *workload, name_number name, name_number superclass);
struct workload_category *builder_category(struct workload *workload, name_number name,
                                           name_number class_name);

// Appends to one of the lists of an image, class or category. Fill one list at a time: a list that is
// not the newest is first copied to the end.
void builder_member(struct workload *workload, struct span *list, name_number name);

// Returns the message's index, for builder_send(). Equal messages are not merged.
uint32_t builder_message(struct workload *workload, struct trace_message message);
void builder_send(struct workload *workload, uint32_t message);
void builder_sends(struct workload *workload, const uint32_t *messages, size_t count);

// Says which category's method answered the newest message; see workload_chosen_category().
void builder_chosen_category(struct workload *workload, uint32_t category);

// Copy from a different workload. builder_copy_members() appends to `list`, and builder_copy_image()
// takes the image's classes, categories and selector references with it.
name_number builder_copy_name(struct workload *workload, const struct workload *source, name_number name);
void builder_copy_members(struct workload *workload, struct span *list, const struct workload *source,
                          struct span source_list);
struct workload_class *builder_copy_class(struct workload *workload, const struct workload *source,
                                          uint32_t index);
struct workload_category *builder_copy_category(struct workload *workload, const struct workload *source,
                                                uint32_t index);
struct workload_image *builder_copy_image(struct workload *workload, const struct workload *source,
                                          uint32_t index);

// Ranks the categories added so far. `order` holds each of their indexes once, first attached first. Arrival
// still comes before rank, and a category added afterwards attaches after those that it arrives with.
// Copies of images and categories keep their ranks.
void builder_set_attach_order(struct workload *workload, const uint32_t *order);

// Makes a late image load at start if a class needs a superclass from it sooner. For graphs taken from real
// programs, whose order the user cannot correct.
void builder_load_superclasses_in_time(struct workload *workload);

// Links superclasses and categories, and fills in `attach_order`. Refuses a duplicate class, a superclass
// that is missing or arrives too late, a cycle, late images out of order and a name that could not be saved.
// Errors start with `source`, such as a path.
bool builder_finish(struct workload *workload, const char *source, GError **error);
