#pragma once

#include "core/graph/model.h"

namespace shapescope::tflite {

// The attributes of a TensorFlow NodeDef that are numbers, flags, text or lists of integers, sorted by name, without
// TensorFlow's internal ones. None if it is damaged.
std::vector<Attribute> node_def_attributes(std::string_view bytes);

}  // namespace shapescope::tflite
