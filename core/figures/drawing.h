#pragma once

#include "core/render/display_list.h"

// Every figure is a display list, so figures use the names of `render` unqualified.
namespace shapescope::figures {
using namespace render;
}  // namespace shapescope::figures
