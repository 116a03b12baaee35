// A machine's speed changes within tens of milliseconds. So the two workers of a pair in `versus` are alive
// together, and take turns on one processor: each times a slice while the other sleeps.
//
// They share a socket. A byte on it hands over the turn, or says that the sender has finished. The second
// kind is left unread, so that the worker sees it as well as its parent. Other builds rely on
// this.
#pragma once

#include <stdbool.h>

struct turns {
    int socket, processor;
    int patience; // milliseconds, after which a partner that hangs is left behind
};

// For whoever starts the workers.
void turn_give(int socket);
bool turn_wait(struct turns turns); // false if the partner has finished or hangs
void turn_finish(int socket);
void turn_reset(int socket); // drops what is unread

// In a worker, which starts in its own turn. Without turns_begin() the rest do nothing.
void turns_begin(struct turns turns);
bool is_taking_turns(void);
void turn_pass(void);             // also keeps this process to the pair's processor from then on
double turn_seconds_waited(void); // so far, by this process and the forked ones that it waited for
