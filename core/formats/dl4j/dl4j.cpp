#include "core/formats/dl4j/dl4j.h"

namespace shapescope::dl4j {

bool recognizes(std::string_view /*bytes*/) { return false; }

std::shared_ptr<const Model> read(const ModelFile& /*file*/, const ReadOptions& /*options*/) {
  fail("this format is not read yet");
}

}  // namespace shapescope::dl4j
