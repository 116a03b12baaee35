// Results get published, so the paths in them name no user, host or home folder.
#pragma once

#include <glib.h>

// The path, or only its file name if its folders name the home folder, the user or the host.
const char *public_path(const char *path);

// The same for every path in a text.
char *without_private_paths(const char *text);
