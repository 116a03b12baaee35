// Numbers for people, to three significant digits. NAN is written "n/a".
#pragma once

// Returned by value, so `printf("%s", format_time(ns).text)` needs no freeing. Do not keep the pointer.
struct formatted {
    char text[40];
};

struct formatted format_time(double nanoseconds);              // 1.79 ns, 12.3 µs, 450 ms, <0.01 ns
struct formatted format_bytes(double bytes);                   // 96 B, 452 KiB, 1.54 MiB
struct formatted format_value(double value, const char *unit); // one of the above, by a case's unit
struct formatted format_count(double count);                   // 65,536
struct formatted format_ratio(double ratio);                   // 0.482x, 2.10x, 1250x
struct formatted format_change(double ratio);                  // 1.2 is +20.0%

// The value that a reader of format_value() sees.
double as_printed(double value, const char *unit);
