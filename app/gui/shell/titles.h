#pragma once

#include "app/gui/shell/requests.h"
#include "core/graph/model.h"

// Names that are ready to show.
namespace shapescope::gui {

// A sample's title, or the name of the file or folder.
std::string source_title(const Source& source);
// "ONNX", "Core ML".
std::string format_title(const Model& model);
// Never empty.
std::string value_name(const Model& model, ValueId value);

}  // namespace shapescope::gui
