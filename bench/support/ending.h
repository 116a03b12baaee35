#pragma once

// How a process ended: "crashed (Segmentation fault): its last line of output", or NULL for an exit with 0.
char *describe_ending(int wait_status, const char *output);
