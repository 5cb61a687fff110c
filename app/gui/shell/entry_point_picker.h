#pragma once

#include "app/gui/shell/tab.h"

namespace shapescope::gui {

// A list of the file's signatures or functions, where it has several. The one picked opens as a model of its own, so
// that each keeps its sizes and edits, and two can be compared.
void draw_entry_point_picker(Host& host, const Source& source, const Model& model);

}  // namespace shapescope::gui
