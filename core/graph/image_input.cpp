#include "core/graph/image_input.h"

#include <fmt/ranges.h>

#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope {
namespace {

constexpr std::string_view kImageColorWords[] = {"", "RGB", "BGR", "grey"};

std::string image_fact_name(const Model& model, ValueId input, std::string_view what) {
  return fmt::format("{} of {}", what, model.values[input].name);
}

}  // namespace

void state_image_input(Model& model, ValueId input, const ImageInput& image) {
  const auto state = [&](std::string_view what, std::string value) {
    if (!value.empty()) model.facts.push_back({image_fact_name(model, input, what), std::move(value)});
  };
  const auto listed = [](const std::vector<double>& numbers) {
    return fmt::format("{}", fmt::join(std::vector<float>(numbers.begin(), numbers.end()), ", "));
  };
  state("colour order", std::string(kImageColorWords[static_cast<size_t>(image.colors)]));
  state("mean", listed(image.mean));
  state("deviation", listed(image.deviation));
}

ImageInput image_input_of(const Model& model, ValueId input) {
  const auto stated = [&](std::string_view what) {
    const auto fact = ranges::find(model.facts, image_fact_name(model, input, what), &Attribute::name);
    return fact == model.facts.end() ? std::string_view() : std::string_view(fact->value);
  };
  const auto numbers = [&](std::string_view what) {
    std::vector<double> all;
    for (const std::string_view word : split(stated(what), ',')) {
      if (const std::optional<double> number = parse_real(word)) all.push_back(*number);
    }
    return all;
  };
  const auto word = ranges::find(kImageColorWords, stated("colour order"));
  return {.colors = static_cast<ImageColors>(word == std::end(kImageColorWords) ? 0 : word - kImageColorWords),
          .mean = numbers("mean"),
          .deviation = numbers("deviation")};
}

}  // namespace shapescope
