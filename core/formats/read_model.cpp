#include "core/formats/read_model.h"

#include "core/formats/coreml/coreml.h"
#include "core/formats/dl4j/dl4j.h"
#include "core/formats/foreign.h"
#include "core/formats/keras/keras.h"
#include "core/formats/onnx/onnx.h"
#include "core/formats/tflite/tflite.h"
#include "core/formats/utf16.h"
#include "core/support/file.h"

namespace shapescope {
namespace {

struct FormatReader {
  // By content, and cheaply. A damaged file of the format should still be recognised, so that read() names the cause.
  bool (*recognizes)(std::string_view bytes);
  std::shared_ptr<const Model> (*read)(const ModelFile& file, const ReadOptions& options);
};

// Those with the surest signs come first.
constexpr FormatReader kFormatReaders[] = {{tflite::recognizes, tflite::read},
                                           {keras::recognizes, keras::read},
                                           {dl4j::recognizes, dl4j::read},
                                           {onnx::recognizes, onnx::read},
                                           {coreml::recognizes, coreml::read}};

std::shared_ptr<const Model> read_by_content(ModelFile file, const ReadOptions& options) {
  const std::optional<std::string> text = text_from_utf16(file.bytes);
  if (text) file = {*text, file.path};
  refuse_foreign_file(file.bytes);
  for (const FormatReader& reader : kFormatReaders) {
    if (!reader.recognizes(file.bytes)) continue;
    std::shared_ptr<const Model> model = reader.read(file, options);
    if (!options.input_types.empty() && model->format != "dl4j")
      fail("an input type can only be stated for a DL4J model, and this is {}", model->format);
    return model;
  }
  refuse_unknown_file(file.bytes);
}

}  // namespace

std::shared_ptr<const Model> read_model(const std::string& path, const ReadOptions& options) {
  refuse_foreign_folder(path);
  const std::string model_path = coreml::model_in_package(path).value_or(path);
  MappedFile file(model_path);
  try {
    return read_by_content({file.bytes(), model_path, &file}, options);
  } catch (const Error& error) {
    fail("{}: {}", path, error.what());
  }
}

std::shared_ptr<const Model> read_model_bytes(std::string_view bytes, const ReadOptions& options) {
  return read_by_content({bytes}, options);
}

}  // namespace shapescope
