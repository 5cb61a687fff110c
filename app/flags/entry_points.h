#pragma once

#include <array>

#include "app/flags/command.h"
#include "core/formats/read_model.h"

// Choosing among a file's signatures or functions.
namespace shapescope::flags {

// `options`, set to read what --signature or --function names, or else what has the inputs that --input names.
ReadOptions with_entry_point(ReadOptions options, const Arguments& arguments);

// A ReadOptions::entry_point for each of two models.
using EntryPointPair = std::array<std::string, 2>;

// The entry points to compare, given the two files' default ones; never empty. Flags choose one pair: a single name
// goes to whichever model has it, and two names go to the first model and the second. Without flags, all that share a
// name, or else the default ones. Throws Error for a name that neither has.
std::vector<EntryPointPair> entry_points_to_compare(const Arguments& arguments, const Model& a, const Model& b);
// Sentences on which entry points were compared, and which were not; none if neither file offers a choice.
std::vector<std::string> entry_point_notes(std::span<const EntryPointPair> compared, const Model& a, const Model& b);

}  // namespace shapescope::flags
