#include "core/formats/coreml/coreml.h"

#include <array>

#include "core/formats/coreml/model_kind.h"
#include "core/formats/coreml/pipeline.h"

namespace shapescope::coreml {
namespace {

std::string version_fact(int64_t version) {
  constexpr auto kSystems =
      std::to_array<std::string_view>({"11", "11.2", "12", "13", "14", "15", "16", "17", "18", "26"});
  if (version < 1 || version > std::ssize(kSystems)) return std::to_string(version);
  return fmt::format("{} (iOS {})", version, kSystems[version - 1]);
}

void add_metadata(ModelBuilder& builder, Message metadata) {
  const auto add = [&](const char* name, std::string_view text) {
    if (!text.empty()) builder.add_fact(name, std::string(text));
  };
  add("description", metadata.text(1));
  add("model version", metadata.text(2));
  add("author", metadata.text(3));
  add("licence", metadata.text(4));
  for (const auto& [key, text] : metadata.entries(100)) {
    if (key == "com.github.apple.coremltools.source") add("converted from", text.bytes());
    if (key == "com.github.apple.coremltools.version") add("coremltools", text.bytes());
  }
}

}  // namespace

// An ONNX model also starts with a version and field 2, but there that is a producer's name, and no field is past 100.
bool recognizes(std::string_view bytes) {
  if (bytes.size() < 4 || bytes[0] != '\x08' || bytes[1] <= 0) return false;
  if (bytes[2] == '\x12' && bytes[3] != 0) {
    const auto length_end =
        std::find_if(bytes.begin() + 3, bytes.end() - 1, [](char byte) { return (byte & 0x80) == 0; });
    const std::string_view description(length_end + 1, bytes.end());
    if (description.starts_with('\n') || description.starts_with("\xA2\x01")) return true;
  }
  try {
    return Message(bytes).choice(kFirstModelKind) != 0;
  } catch (const protozero::exception&) {
    return false;
  }
}

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options) try {
  const Message model(file.bytes, file.mapping);
  const ModelKind kind = kind_of(model);
  if (kind.holds == ModelKind::Holds::kNoLayers) {
    fail("this Core ML model's kind is '{}', which has no layers; neural networks, ML Programs and pipelines do",
         kind.name);
  }
  ModelDraft draft(file, options);
  draft.builder.add_fact("kind", std::string(kind.name));
  draft.builder.add_fact("specification", version_fact(model.integer(1)));
  add_metadata(draft.builder, model.message(2).message(100));
  add_model(draft, model, options);
  return draft.builder.finish();
} catch (const protozero::end_of_buffer_exception&) {
  fail("the Core ML model is cut short or damaged: a field runs past its end");
} catch (const protozero::exception&) {
  fail("the Core ML model is damaged: it is not valid protobuf");
}

}  // namespace shapescope::coreml
