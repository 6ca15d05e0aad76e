// Two functions for job_submit.lua, whose own clock counts no waiting and every thread's work. The
// second writes the microseconds since the first to slurmctld's log.
#include <stdio.h>
#include <time.h>

static struct timespec started;

int stopwatch_start(void* lua) {
  (void)lua;
  clock_gettime(CLOCK_MONOTONIC, &started);
  return 0;
}

int stopwatch_stop(void* lua) {
  (void)lua;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  const long microseconds =
      (now.tv_sec - started.tv_sec) * 1000000 + (now.tv_nsec - started.tv_nsec) / 1000;
  (void)fprintf(stderr, "stopwatch: %ld\n", microseconds);
  return 0;
}
