#pragma once

#include "core/formats/keras/draft.h"

namespace shapescope::keras {

// In values of JSON. Shared models inside shared models could otherwise expand without bound.
inline constexpr size_t kMostRepeatedValues = 3'000'000;
inline constexpr size_t kLongestName = 1024;

// Adds a Sequential or functional model to the draft, with a layer for each call and nested models laid out in place.
void read_network(Draft& draft, Json model);

}  // namespace shapescope::keras
