#include "harness/steps/parse.h"

#include "support/error.h"
#include "support/suggest.h"
#include "workload/log.h"

// Operands: m for a method, c for a class, i for an image, n for a new body's name.
static const struct verb {
    const char *word, *operands, *usage, *meaning;
} verbs[] = {
    [STEP_SEND] = {"send", "m", "send -[CLASS SELECTOR]", "send a message; write + for a class method"},
    [STEP_LOAD] = {"load", "i", "load IMAGE", "load a late image"},
    [STEP_ADD] = {"add", "mn", "add -[CLASS SELECTOR] NAME", "class_addMethod, with a body called NAME"},
    [STEP_REPLACE] = {"replace", "mn", "replace -[CLASS SELECTOR] NAME", "class_replaceMethod"},
    [STEP_SET] = {"set", "mn", "set -[CLASS SELECTOR] NAME", "method_setImplementation"},
    [STEP_EXCHANGE] = {"exchange", "mm", "exchange -[CLASS SELECTOR] -[CLASS SELECTOR]",
                       "method_exchangeImplementations"},
    [STEP_SUPERCLASS] = {"superclass", "cc", "superclass CLASS SUPERCLASS", "class_setSuperclass"},
    [STEP_FLUSH] = {"flush", "c", "flush [CLASS]", "_objc_flush_caches"},
};

#define BLANKS " \t\r\n"

struct parser {
    const struct script *script;
    const struct verb *verb;
    const char *rest;
    GError **error;
};

static bool malformed(const struct parser *parser)
{
    return bad_input(parser->error, "expected '%s', quoted as one argument", parser->verb->usage);
}

static bool unknown(const struct parser *parser, const char *what, const struct suggestion *suggestion)
{
    if (!suggestion->nearest)
        return bad_input(parser->error, "unknown %s '%s'", what, suggestion->typed);
    return bad_input(parser->error, "unknown %s '%s'; did you mean '%s'?", what, suggestion->typed,
                     suggestion->nearest);
}

// Takes `length` bytes and the blanks after them.
static char *take(struct parser *parser, size_t length)
{
    char *taken = g_strstrip(g_strndup(parser->rest, length));
    parser->rest += length + strspn(parser->rest + length, BLANKS);
    return taken;
}

static bool parse_verb(struct parser *parser)
{
    g_autofree char *word = take(parser, strcspn(parser->rest, BLANKS));
    struct suggestion suggestion = {.typed = word};
    for (parser->verb = verbs; parser->verb < verbs + G_N_ELEMENTS(verbs); parser->verb++) {
        if (strcmp(word, parser->verb->word) == 0)
            return true;
        suggestion_offer(&suggestion, parser->verb->word);
    }
    if (!*word || strchr("-+", *word))
        suggestion.nearest = verbs[STEP_SEND].usage;
    return unknown(parser, "kind of step", &suggestion);
}

static bool find_class(const struct parser *parser, const char *name, struct target *target)
{
    const struct workload *workload = parser->script->workload;
    target->class_index = find_logged_class(workload, name);
    if (target->class_index != NO_CLASS)
        return true;
    struct suggestion suggestion = {.typed = name};
    for (uint32_t index = 0; index < workload->class_count; index++)
        suggestion_offer(&suggestion, workload_name(workload, workload->classes[index].name));
    return unknown(parser, "class", &suggestion);
}

// A class's name may hold blanks and brackets, so the selector is the last word, and the method ends at the
// first bracket that ends a word.
static bool parse_method(struct parser *parser, struct target *target)
{
    const char *start = parser->rest;
    if (!g_str_has_prefix(start, "-[") && !g_str_has_prefix(start, "+["))
        return malformed(parser);
    const char *end = strchr(start, ']');
    while (end && !strchr(BLANKS, end[1]))
        end = strchr(end + 1, ']');
    if (!end)
        return malformed(parser);
    g_free(take(parser, (size_t)(end + 1 - start)));

    g_autofree char *inside = g_strstrip(g_strndup(start + 2, (size_t)(end - start - 2)));
    char *space = strrchr(inside, ' ');
    if (!space)
        return malformed(parser);
    *space = '\0';
    target->class_side = *start == '+';
    target->selector = g_strdup(space + 1);
    return find_class(parser, g_strchomp(inside), target);
}

static bool find_image(const struct parser *parser, struct step *step)
{
    const struct workload *workload = parser->script->workload;
    name_number name = workload_find_name(workload, step->name);
    step->image = name == NO_NAME ? NO_IMAGE : parser->script->image_of_name[name];
    if (step->image != NO_IMAGE)
        return true;
    struct suggestion suggestion = {.typed = step->name};
    for (uint32_t index = 0; index < workload->image_count; index++)
        if (workload->images[index].late)
            suggestion_offer(&suggestion, workload_name(workload, workload->images[index].name));
    return unknown(parser, "image", &suggestion);
}

// The last operand takes the rest of the step, blanks included.
static bool parse_operand(struct parser *parser, const char *operand, struct step *step)
{
    struct target *target = &step->targets[operand - parser->verb->operands];
    if (!*parser->rest)
        return step->kind == STEP_FLUSH || malformed(parser);
    if (*operand == 'm')
        return parse_method(parser, target);
    g_autofree char *name = take(parser, strcspn(parser->rest, operand[1] ? BLANKS : ""));
    if (*operand == 'c')
        return find_class(parser, name, target);
    step->name = g_steal_pointer(&name);
    return *operand == 'n' || find_image(parser, step);
}

bool step_parse(struct step *step, const struct script *script, GError **error)
{
    if (!g_utf8_validate(step->text, -1, NULL))
        return bad_input(error, "not valid UTF-8");
    struct parser parser = {script, NULL, step->text + strspn(step->text, BLANKS), error};
    if (!parse_verb(&parser))
        return false;
    step->kind = (enum step_kind)(parser.verb - verbs);
    step->targets[0].class_index = step->targets[1].class_index = NO_CLASS;
    for (const char *operand = parser.verb->operands; *operand; operand++)
        if (!parse_operand(&parser, operand, step))
            return false;
    return !*parser.rest || malformed(&parser);
}

char *steps_help(void)
{
    GString *help = g_string_new(NULL);
    for (const struct verb *verb = verbs; verb < verbs + G_N_ELEMENTS(verbs); verb++)
        g_string_append_printf(help, "\n  %-45s %s", verb->usage, verb->meaning);
    return g_string_free(help, FALSE);
}
