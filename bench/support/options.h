// Command-line options, parsed the same way by every command.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Takes the options out of argv and leaves the command's name followed by its operands.
// Prints help and exits for --help.
bool options_parse(int *argc, char ***argv, const char *operands, const char *summary,
                   const GOptionEntry *entries, GError **error);

// Splits an option's "NAME=VALUE,VALUE", and returns what follows the sign.
const char *option_split_setting(const char *option, const char *text, char **name, GError **error);
