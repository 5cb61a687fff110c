#include "core/resize/presets.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/resize/libraries.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::resize {
namespace {

using Words = std::vector<std::string>;

bool has_word(const Words& words, std::string_view word) { return std::ranges::find(words, word) != words.end(); }

void add_once(Words& words, const std::string& word) {
  if (!has_word(words, word)) words.push_back(word);
}

const Library& find_library(std::string_view name) {
  Words known;
  for (const Library& library : all_libraries()) {
    if (library.name == name) return library;
    known.push_back(library.name);
  }
  fail("no preset is of a library '{}'; the libraries are {}", printable(name), join(known, ", "));
}

bool fits_options(const Library& library, const Preset& preset, const Words& given) {
  return std::ranges::all_of(given, [&](const std::string& word) { return has_word(preset.options, word); }) &&
         std::ranges::all_of(preset.options, [&](const std::string& word) {
           return has_word(given, word) || has_word(library.defaults, word);
         });
}

const Preset& find_preset(const Library& library, const std::string& method, const Words& given) {
  Words methods;
  Words options;
  for (const Preset& preset : library.presets) {
    add_once(methods, preset.method);
    if (preset.method != method) continue;
    if (fits_options(library, preset, given)) return preset;
    for (const std::string& option : preset.options) add_once(options, option);
  }
  if (method.empty()) fail("a preset of {} needs a method: {}", library.name, join(methods, ", "));
  if (!has_word(methods, method)) {
    fail("{} has no method '{}'; it has {}", library.name, printable(method), join(methods, ", "));
  }
  for (const std::string& word : given) {
    if (has_word(options, word)) continue;
    fail("{}:{} has no option '{}'; it has {}", library.name, method, printable(word),
         options.empty() ? "none" : join(options, ", "));
  }
  fail("{}:{} does not take {} {}", library.name, method, join(given, " and "),
       given.size() == 1 ? "alone" : "together");
}

double parse_coefficient(std::string_view text) {
  // Further out, the sums of integer weights could overflow.
  const std::optional<double> a = parse_real(text);
  if (!a || !(*a >= -2 && *a <= 0)) fail("the cubic's a must be a number from -2 to 0, not '{}'", printable(text));
  return *a;
}

// The shortest float32 scale whose product with `input` truncates to `output`.
std::string scale_for(int input, int output) {
  auto scale = static_cast<float>(output) / static_cast<float>(input);
  while (static_cast<float>(input) * scale < static_cast<float>(output)) scale = std::nextafter(scale, 2 * scale);
  return fmt::format("{}", scale);
}

struct CallValues {
  std::string width = "W";
  std::string height = "H";
  std::string scale_x = "SX";
  std::string scale_y = "SY";
  bool ceil = false;
};

std::string fill_call(const std::string& pattern, const Policy& policy, const CallValues& values) {
  return fmt::format(fmt::runtime(pattern), fmt::arg("w", values.width), fmt::arg("h", values.height),
                     fmt::arg("sx", values.scale_x), fmt::arg("sy", values.scale_y),
                     fmt::arg("a", fmt::format("{:#}", policy.cubic_a)), fmt::arg("border", policy.border_value),
                     fmt::arg("ceil", values.ceil));
}

}  // namespace

std::span<const Preset> all_presets() {
  static const std::vector<Preset> presets = [] {
    std::vector<Preset> all;
    for (const Library& library : all_libraries())
      all.insert(all.end(), library.presets.begin(), library.presets.end());
    return all;
  }();
  return presets;
}

Preset parse_preset(std::string_view name) {
  Words words;
  for (const std::string_view word : split(name, ':')) {
    words.push_back(lower_case(trimmed(word)));
    std::ranges::replace(words.back(), '_', '-');
  }
  const Library& library = find_library(words[0]);
  Words options;
  std::optional<double> coefficient;
  for (size_t i = 2; i < words.size(); ++i) {
    if (words[i].starts_with("a=")) {
      coefficient = parse_coefficient(std::string_view(words[i]).substr(2));
    } else {
      add_once(options, words[i]);
    }
  }
  const Preset& preset = find_preset(library, words.size() > 1 ? words[1] : "", options);
  if (!coefficient) return preset;
  if (!takes_cubic_coefficient(preset)) fail("{} has no option 'a='", preset.name);
  return with_cubic_coefficient(preset, *coefficient);
}

std::string call_of(const Preset& preset, Size source, const Target& target) {
  const Size size = output_size(preset.policy, source, target);
  CallValues values{.width = std::to_string(size.width),
                    .height = std::to_string(size.height),
                    .scale_x = scale_for(source.width, size.width),
                    .scale_y = scale_for(source.height, size.height)};
  const auto* scale = std::get_if<Scale>(&target);
  if (scale == nullptr || preset.call_with_scale.empty())
    return fill_call(preset.call_with_size, preset.policy, values);
  values.scale_x = fmt::format("{}", scale->x);
  values.scale_y = fmt::format("{}", scale->y);
  values.ceil = preset.policy.ceil;
  return fill_call(preset.call_with_scale, preset.policy, values);
}

std::string call_of(const Preset& preset) { return fill_call(preset.call_with_size, preset.policy, {}); }

}  // namespace shapescope::resize
