#include "app/gui/titles.h"

#include <filesystem>

#include "app/gui/samples.h"
#include "core/support/text.h"

namespace shapescope::gui {

std::string source_title(const Source& source) {
  if (const Sample* sample = sample_of(source)) return sample->title;
  const std::filesystem::path whole(source.path);
  return printable((whole.has_filename() ? whole : whole.parent_path()).filename().string());
}

std::string format_title(const Model& model) {
  constexpr std::pair<std::string_view, const char*> kTitles[] = {
      {"onnx", "ONNX"}, {"coreml", "Core ML"}, {"dl4j", "DL4J"}, {"keras", "Keras"}, {"tflite", "TFLite"}};
  for (const auto& [format, title] : kTitles) {
    if (format == model.format) return title;
  }
  return model.format;
}

std::string value_name(const Model& model, ValueId value) {
  return model.values[value].name.empty() ? "unnamed" : printable(model.values[value].name);
}

}  // namespace shapescope::gui
