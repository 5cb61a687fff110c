#include "app/cli/model_arguments.h"

#include "core/formats/read_model.h"

namespace shapescope::cli {

std::vector<Option> with_binding_options(std::vector<Option> own) {
  own.insert(own.begin(),
             {{"input", "NAME=DIMS", "Replaces an input's shape: x=1,3,224,224, x=N,3,H,W or x=1,3,32..512,64"},
              {"dim", "SYMBOL=N", "Binds a symbol everywhere, to a number or a range LO..HI"},
              {"input-type", "NAME=KIND:SIZES", "DL4J only: states an input's type, such as cnnflat:28,28,1"},
              {"ignore-declared", "", "Uses no shape that the file stores for an intermediate or an output"}});
  return own;
}

Bindings bindings_from(const Arguments& arguments, const Model& model) {
  Bindings bindings{.ignore_declared = arguments.has("ignore-declared")};
  for (const std::string& text : arguments.values("input")) bind_input(bindings, model, text);
  for (const std::string& text : arguments.values("dim")) bind_symbol(bindings, model, text);
  return bindings;
}

Inference infer_from(const Arguments& arguments, const std::string& path, bool keep_attributes) {
  std::shared_ptr<const Model> model = read_model(path, {arguments.values("input-type"), keep_attributes});
  Bindings bindings = bindings_from(arguments, *model);
  return infer(std::move(model), std::move(bindings));
}

}  // namespace shapescope::cli
