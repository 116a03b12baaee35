#include "traits.h"

#include "small_lists.h"

static const struct db_traits traits_by_rules[] = {
    [DB_RULES_DEFAULT] =
        {
            .has_class_properties = true,
            .pools_small_blocks = true,
            .name_table = DB_PLAIN_NAME_TABLE,
            .state_bytes = sizeof(struct db_class_state),
            .extension_bytes = DB_LIST_KINDS * sizeof(db_list_array),
        },
    [DB_RULES_680] =
        {
            .searches_in_parallel = true,
            .probes_again_when_locked = true,
            .get_method_always_misses = true,
            .gives_protocols_to_metaclass = true,
            .realizes_before_late_categories = true,
            .adds_methods_prepared = true,
            .keeps_empty_association_tables = true,
            .releases_associations_by_key = true,
            .batches_garbage = true,
            .state_holds_lists = true,
            .name_table = DB_NX_MAP_TABLE,
            .state_bytes = 64,
        },
    [DB_RULES_951] =
        {
            .leaves_first_send_uncached = true,
            .get_method_always_misses = true,
            .has_class_properties = true,
            .extends_metaclass_for_protocols = true,
            .adds_methods_prepared = true,
            .batches_garbage = true,
            .name_table = DB_DENSE_SET,
            .state_bytes = 32,
            .extension_bytes = 48,
        },
};
_Static_assert(sizeof(struct db_class_state) <= 32, "the state must fit in each class_rw_t");

struct db_traits db_traits_of(const db_strategy *strategy)
{
    struct db_traits traits = traits_by_rules[strategy->rules];
    traits.has_small_lists = strategy->prepare_list == db_prelink_small_list;
    return traits;
}
