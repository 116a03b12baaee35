#include "harness/turns.h"

#include <glib.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>

enum {
    YOUR_TURN = 'T',
    FINISHED = 'F'
};

static struct turns own;

// Shared with forked processes.
static struct waiting {
    gint64 microseconds;
    bool is_given_up;
} * waiting;

static int peek(int socket)
{
    unsigned char byte = 0;
    return recv(socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT) == 1 ? byte : 0;
}

void turn_give(int socket)
{
    send(socket, &(char){YOUR_TURN}, 1, MSG_NOSIGNAL);
}

bool turn_wait(struct turns turns)
{
    poll(&(struct pollfd){turns.socket, .events = POLLIN}, 1, turns.patience);
    return peek(turns.socket) == YOUR_TURN && recv(turns.socket, &(char){0}, 1, 0) == 1;
}

void turn_finish(int socket)
{
    send(socket, &(char){FINISHED}, 1, MSG_NOSIGNAL);
}

void turn_reset(int socket)
{
    while (recv(socket, &(char){0}, 1, MSG_DONTWAIT) == 1)
        continue;
}

void turns_begin(struct turns turns)
{
    void *shared = mmap(NULL, sizeof *waiting, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    waiting = shared == MAP_FAILED ? NULL : shared;
    own = turns;
}

bool is_taking_turns(void)
{
    return waiting != NULL;
}

void turn_pass(void)
{
    if (!is_taking_turns())
        return;
    cpu_set_t processors;
    CPU_ZERO(&processors);
    CPU_SET((size_t)own.processor, &processors);
    sched_setaffinity(0, sizeof processors, &processors);
    if (waiting->is_given_up)
        return;
    gint64 start = g_get_monotonic_time();
    turn_give(own.socket);
    waiting->is_given_up = !turn_wait(own);
    waiting->microseconds += g_get_monotonic_time() - start;
}

double turn_seconds_waited(void)
{
    return is_taking_turns() ? (double)waiting->microseconds / G_USEC_PER_SEC : 0;
}
