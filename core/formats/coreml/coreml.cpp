#include "core/formats/coreml/coreml.h"

namespace shapescope::coreml {

bool recognizes(std::string_view /*bytes*/) { return false; }

std::shared_ptr<const Model> read(const ModelFile& /*file*/, const ReadOptions& /*options*/) {
  fail("this format is not read yet");
}

std::optional<std::string> model_in_package(const std::string& /*path*/) { return std::nullopt; }

}  // namespace shapescope::coreml
