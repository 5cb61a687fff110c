#pragma once

#include "core/formats/coreml/message.h"
#include "core/formats/read_model.h"
#include "core/graph/model.h"

// The types and constants of an ML Program.
namespace shapescope::coreml {

// A state is its tensor, a list a sequence and a dictionary a map.
Declared read_value_type(Message type);

// -1 for a size that the type leaves open.
Integers sizes_of(const Declared& type);

// Small tensors get their elements, from the weight file beside `model_path` if they are there and it is.
Tensor read_constant(Message value, const ModelFile& file);

// Empty unless the value is text.
std::string_view constant_text(Message value);

// The number of items in a constant list.
int64_t constant_list_length(Message value);

}  // namespace shapescope::coreml
