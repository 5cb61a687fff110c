#pragma once

#include <string>
#include <vector>

#include "core/resize/policy.h"
#include "core/resize/words.h"

namespace shapescope::resize {

struct Field {
  std::string name;    // "Antialiasing"
  std::string value;   // in words
  bool quirk = false;  // no plain flag gives this value
};

// The fields that bear on this policy's result, the weightiest first.
std::vector<Field> fields_of(const Policy& policy);

struct FieldDifference {
  std::string name;
  std::string a;
  std::string b;
};

// The fields that bear on both and differ, the weightiest first.
std::vector<FieldDifference> differences(const Policy& a, const Policy& b);

}  // namespace shapescope::resize
