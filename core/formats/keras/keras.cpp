#include "core/formats/keras/keras.h"

namespace shapescope::keras {

bool recognizes(std::string_view /*bytes*/) { return false; }

std::shared_ptr<const Model> read(const ModelFile& /*file*/, const ReadOptions& /*options*/) {
  fail("this format is not read yet");
}

}  // namespace shapescope::keras
