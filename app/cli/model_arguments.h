#pragma once

#include "app/cli/command.h"
#include "core/graph/inference.h"

namespace shapescope::cli {

// --input, --dim, --input-type and --ignore-declared, followed by the command's own.
std::vector<Option> with_binding_options(std::vector<Option> own);

// Throws Error for a malformed binding, or one that names nothing in the model.
Bindings bindings_from(const Arguments& arguments, const Model& model);

// Reads a model and infers it under the bindings that the arguments give.
Inference infer_from(const Arguments& arguments, const std::string& path, bool keep_attributes = false);

}  // namespace shapescope::cli
