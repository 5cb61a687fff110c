#pragma once

#include "core/formats/common/protobuf.h"

namespace shapescope::coreml {

using protobuf::Message;

}  // namespace shapescope::coreml
