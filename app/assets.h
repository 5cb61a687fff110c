#pragma once

#include "core/support/os/embedded.h"

namespace shapescope {

// Everything under assets/models, assets/images and assets/icon, by its path below assets/: "models/unet.onnx".
std::span<const EmbeddedFile> embedded_assets();

}  // namespace shapescope
