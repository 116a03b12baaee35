// `run --serve`: this program as one side of `versus`, which may belong to another build. So the exchange
// must stay as it is, whatever happens to the workers' protocol.
//
// It measures one round of every case, and prints the result on one line. Then it answers each line
// {"case": INDEX, "round": NUMBER} with {"sample": NUMBER}, or with {"error": TEXT, "wrong_answer": BOOLEAN}.
// If the line has a "processor" from 0 up, the case takes turns there with the other side's, through
// TURN_DESCRIPTOR (see harness/turns.h), and the answer also has its "slices".
#pragma once

#include "runner/run.h"

// Takes a planned run, and returns when standard input ends.
bool run_serve(struct run *run, GError **error);
