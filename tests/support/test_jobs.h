#pragma once

#include <array>
#include <cstdlib>
#include <stdexcept>

#include "core/support/os/isolation.h"

namespace shapescope::test {

inline constexpr IsolatedJob kEchoJob{
    "echo", [](const JobFile& file, std::string_view question) { return std::string(file.bytes).append(question); }};
inline constexpr IsolatedJob kThrowingJob{
    "throw", [](const JobFile&, std::string_view) -> std::string { throw std::runtime_error("damaged"); }};
inline constexpr IsolatedJob kCrashingJob{"crash",
                                          [](const JobFile&, std::string_view) -> std::string { std::abort(); }};
inline constexpr std::array kTestJobs{kEchoJob, kThrowingJob, kCrashingJob};

}  // namespace shapescope::test
