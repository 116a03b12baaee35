#include "harness/timer.h"

#include "harness/simulation.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <vector>

namespace
{

constexpr int most_slices = 5;
constexpr size_t most_prepared_batches = 1000;

double median(std::vector<double> &values)
{
    std::sort(values.begin(), values.end());
    return values.empty() ? NAN : (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double seconds_since(std::chrono::steady_clock::time_point start)
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double seconds_of(timed_function *function, void *context)
{
    if (is_simulating()) {
        simulation_count(function, context);
        return 1;
    }
    auto start = std::chrono::steady_clock::now();
    function(context);
    return seconds_since(start);
}

// Keeps each repetition's time for one iteration, and prints nothing.
struct collector : benchmark::BenchmarkReporter {
    std::vector<double> nanoseconds;

    bool ReportContext(const Context &) override
    {
        return true;
    }

    void ReportRuns(const std::vector<Run> &runs) override
    {
        for (const Run &run : runs)
            if (run.run_type == Run::RT_Iteration)
                nanoseconds.push_back(run.real_accumulated_time * 1e9 / static_cast<double>(run.iterations));
    }
};

// Runs the one registered benchmark.
double median_repetition()
{
    collector reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter, "all");
    benchmark::ClearRegisteredBenchmarks();
    return median(reporter.nanoseconds);
}

// Google Benchmark's own clock brackets a loop with system calls, which only many iterations can hide.
double time_loop(timed_function *batch, void *context, benchmark::IterationCount iterations, int repetitions)
{
    auto body = [=](benchmark::State &state) {
        while (state.KeepRunningBatch(iterations))
            for (benchmark::IterationCount done = 0; done < iterations; done++)
                batch(context);
    };
    benchmark::RegisterBenchmark("case", body)->Iterations(iterations)->Repetitions(repetitions);
    return median_repetition();
}

template <typename Measure> double time_manually(Measure measure)
{
    if (is_simulating()) {
        simulation_restart();
        return measure();
    }
    auto body = [=](benchmark::State &state) {
        while (state.KeepRunning())
            state.SetIterationTime(measure());
    };
    benchmark::RegisterBenchmark("case", body)->UseManualTime()->Iterations(1)->Repetitions(1);
    return median_repetition();
}

double play(prepared_batch steps, void *context)
{
    if (steps.set_up)
        steps.set_up(context);
    if (is_simulating())
        simulation_restart();
    double seconds = seconds_of(steps.batch, context);
    if (steps.tear_down)
        steps.tear_down(context);
    return seconds;
}

// The first call warms the simulated caches, and the second is counted.
double simulate_warm(prepared_batch steps, void *context)
{
    play(steps, context);
    return play(steps, context);
}

void do_nothing(void *)
{
}

} // namespace

double time_repeated(timed_function *batch, void *context, double seconds)
{
    if (is_simulating())
        return simulate_warm({nullptr, batch, nullptr}, context);
    // The first call is cold and would size the slices too small, so a short batch is tried once more.
    double one_call = seconds_of(batch, context);
    if (one_call * 2 < seconds)
        one_call = seconds_of(batch, context);
    double calls = seconds / std::max(one_call, 1e-8);
    int slices = calls >= most_slices ? most_slices : calls >= 3 ? 3 : 1;
    return time_loop(batch, context, std::max(std::llround(calls / slices), 1LL), slices);
}

double time_once(timed_function *region, void *context)
{
    return time_manually([=] { return seconds_of(region, context); });
}

double time_in_parts(double (*parts)(void *context), void *context)
{
    return time_manually([=] { return parts(context) / 1e9; });
}

double time_part(timed_function *part, void *context)
{
    return seconds_of(part, context) * 1e9;
}

double time_prepared(prepared_batch steps, void *context, double seconds)
{
    if (is_simulating())
        return simulate_warm(steps, context);
    return time_manually([=] {
        std::vector<double> times;
        times.reserve(most_prepared_batches);
        auto start = std::chrono::steady_clock::now();
        do {
            times.push_back(play(steps, context));
        } while (times.size() < most_prepared_batches && seconds_since(start) < seconds);
        return median(times);
    });
}

void timer_start(void)
{
    time_once(do_nothing, nullptr);
}
