// Headless Chromium, driven by its DevTools protocol over a pair of pipes.
#pragma once

#include "support/files.h"

// For cmocka's group setup and teardown.
int browser_start(void **state);
int browser_stop(void **state);

// Sends one command, whose parameters are given as to json_pack. The reply lasts until the next command.
const json_t *browser_call(const char *method, const char *format, ...);

void browser_open(const char *path);
void browser_go_to(const char *address);

// The value of a JavaScript expression in the page, as a string that lasts.
const char *browser_evaluate(const char *expression);

// Moves the real mouse to the middle of the element that the expression gives.
void browser_point_at(const char *element, bool click);
