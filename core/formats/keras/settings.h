#pragma once

#include "core/formats/keras/wiring.h"
#include "core/graph/settings.h"

namespace shapescope::keras {

// States the configuration and the arguments of a translated call for `diff`.
void state_settings(Model& model, LayerId layer, const LayerCall& node, const AskedNames& asked);

}  // namespace shapescope::keras
