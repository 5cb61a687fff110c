#pragma once

#include "core/formats/tflite/node.h"

namespace shapescope::tflite {

// States a translated operator's options for `diff`.
void state_settings(const FileOperator& node, const Table& op, std::span<const OptionField> fields);

}  // namespace shapescope::tflite
