#pragma once

#include <vector>

#include "app/flags/command.h"
#include "core/resize/compare/candidate.h"

namespace shapescope::flags {

// The flags that say what to compare, for the `compare` command and for the window.
std::vector<Option> compare_options();

// From --grid, or from --policy and --sweep. With none of them, the textbook's bilinear resize.
std::vector<compare::Candidate> read_candidates(const Arguments& arguments);

// Counted from 0, and below `count`.
size_t read_reference(const Arguments& arguments, size_t count);

}  // namespace shapescope::flags
