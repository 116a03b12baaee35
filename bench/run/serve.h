// `run --serve`: this program as one side of `versus`, which may belong to another build. So the exchange
// must stay as it is, whatever happens to the workers' protocol.
//
// It measures one round of every case, and prints the result on one line. Then it answers each line
// {"case": INDEX, "round": NUMBER} with {"sample": NUMBER}, or with {"error": TEXT, "wrong_answer": BOOLEAN}.
#pragma once

#include "runner/run.h"

// Takes a planned run, and returns when standard input ends.
bool run_serve(struct run *run, GError **error);
