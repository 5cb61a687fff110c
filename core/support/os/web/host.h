#pragma once

#include <cstdint>

// What host.js does for any thread. It runs in the worker that holds the file system; the caller waits.
extern "C" {

// Makes a file of the site appear under /site, if the site has it.
void host_fetch_from_site(const char* name);

// The page keeps settings, and hands other files to the user.
void host_note_written(const char* path);

// Starts a second instance of the program on a job. Its file is `size` bytes: at `place` in the open file
// `descriptor`, or at that address if `descriptor` is -1. `state` turns from 0 to a JobState when it is over.
enum JobState : int32_t { kJobRunning, kJobAnswered, kJobFailed, kJobNotStarted };
void host_start_job(int32_t* state, const char* name, int descriptor, double place, double size, const char* question,
                    double question_size, double most_bytes);
double host_answer_size(int32_t* state);
// Ends the instance. `answer` may be null.
void host_end_job(int32_t* state, char* answer);
}
