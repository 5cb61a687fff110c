// Times inferring a model again after each change of its input's last two sizes, as dragging a size does.
#include <ctime>

#include "core/formats/read_model.h"
#include "core/graph/inference.h"

int main(int count, char** words) {
  using namespace shapescope;
  constexpr int kChanges = 50;
  if (count != 2) return 2;
  const std::shared_ptr<const Model> model = read_model(words[1]);
  const ValueId input = model->main().inputs.at(0);
  ShapeSpec spec = input_spec(*model, {}, input).value();
  const std::clock_t start = std::clock();
  for (int change = 0; change < kChanges; ++change) {
    spec.at(spec.size() - 2) = spec.back() = DimSpec::fixed(64 + change);
    if (infer(model, {.inputs = {{model->values[input].name, spec}}}).has_error()) return 1;
  }
  fmt::print("inferring {} layers again: {:.1f} ms of CPU\n", model->layers.size(),
             1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / kChanges);
}
