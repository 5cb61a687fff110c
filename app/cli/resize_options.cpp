#include "app/cli/resize_options.h"

#include <ostream>

#include "core/image/image_file.h"
#include "core/resize/describe.h"
#include "core/resize/presets.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::cli {
namespace {

resize::Size parse_resize_size(const std::string& text) {
  const std::string plain = replace_all(lower_case(text), "×", "x");
  const std::vector<std::string_view> sides = split(plain, 'x');
  const std::optional<int64_t> width = parse_integer(sides.front());
  const std::optional<int64_t> height = parse_integer(sides.back());
  if (sides.size() != 2 || !width || !height) {
    fail("--size takes a width and a height, such as 640x480, not '{}'", printable(text));
  }
  check_image_size(*width, *height, 1, ElementType::kUint8);
  return {static_cast<int>(*width), static_cast<int>(*height)};
}

resize::Scale parse_resize_scale(const std::string& text) {
  const std::vector<std::string_view> parts = split(text, ',');
  const std::optional<double> x = parse_real(parts.front());
  const std::optional<double> y = parse_real(parts.back());
  if (parts.size() > 2 || !x || !y || !(*x > 0 && *y > 0)) {
    fail("--scale takes one or two numbers above 0, such as 0.5 or 2,1.5, not '{}'", printable(text));
  }
  return {*x, *y};
}

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  for (const resize::Preset& preset : resize::all_presets()) names.push_back(preset.name);
  return names;
}

resize::Policy read_plain_policy(const Arguments& arguments) {
  resize::Policy policy{.antialias = arguments.has("antialias")};
  if (const auto word = arguments.value("interpolation")) policy.kernel = resize::parse_interpolation(*word);
  if (const auto word = arguments.value("sampling")) policy.sampling = resize::parse_sampling(*word);
  if (const auto word = arguments.value("border")) policy.border = resize::parse_border(*word);
  return policy;
}

resize::Policy read_preset_policy(const Arguments& arguments, const Console& console) {
  const resize::Preset preset = resize::parse_preset(*arguments.value("preset"));
  for (const char* flag : {"interpolation", "sampling", "border", "antialias"}) {
    if (arguments.has(flag)) fail("--{} does not go with --preset, which states the whole policy", flag);
  }
  if (preset.unverified) console.err << "note: " << preset.name << " follows the documentation and is unverified\n";
  if (arguments.has("ceil") && preset.policy.ceil_rule == resize::CeilRule::kIgnored) {
    console.err << "note: " << preset.name << " ignores --ceil\n";
  }
  return preset.policy;
}

}  // namespace

std::vector<Option> resize_target_options() {
  return {{"size", "WxH", "The result's width and height"},
          {"scale", "SX[,SY]", "The factor for both axes, or for the width and the height"}};
}

resize::Target read_resize_target(const Arguments& arguments) {
  const std::optional<std::string> size = arguments.value("size");
  const std::optional<std::string> scale = arguments.value("scale");
  if (size && scale) fail("give --size or --scale, not both");
  if (size) return parse_resize_size(*size);
  if (!scale) fail("give the result's size with --size WxH or --scale SX[,SY]");
  return parse_resize_scale(*scale);
}

std::vector<Option> resize_policy_options() {
  return {
      {"preset", "LIBRARY:METHOD[:OPTION...]", "Reproduce a library, such as opencv:linear; see --list-presets", 0,
       preset_names},
      {"interpolation", "KIND", "nearest, bilinear (default), area, cubic or lanczos", 0, resize::interpolation_words},
      {"sampling", "KIND", "center (default), top-left or align-corners", 0, resize::sampling_words},
      {"border", "KIND", "undefined, constant, replicate (default), reflect or wrap", 0, resize::border_words},
      {"border-value", "V", "The value of a constant border and of undefined pixels (default 0)"},
      {"antialias", "", "Widen the kernel when shrinking"},
      {"ceil", "", "Round the size from --scale up"}};
}

resize::Policy read_resize_policy(const Arguments& arguments, const Console& console) {
  resize::Policy policy =
      arguments.has("preset") ? read_preset_policy(arguments, console) : read_plain_policy(arguments);
  policy.ceil = arguments.has("ceil");
  policy.border_value = read_border_value(arguments);
  return policy;
}

double read_border_value(const Arguments& arguments) {
  const std::string text = arguments.value("border-value").value_or("0");
  const std::optional<double> value = parse_real(text);
  if (!value) fail("--border-value takes a number, not '{}'", printable(text));
  return *value;
}

Image read_noted_image(const std::string& path, const Console& console) {
  ImageDetails details;
  Image image = read_image(path, &details);
  if (!details.note.empty()) console.err << "note: " << details.note << '\n';
  return image;
}

}  // namespace shapescope::cli
