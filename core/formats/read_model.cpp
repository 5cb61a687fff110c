#include "core/formats/read_model.h"

#include <filesystem>

#include "core/formats/coreml/coreml.h"
#include "core/formats/dl4j/dl4j.h"
#include "core/formats/foreign.h"
#include "core/formats/keras/keras.h"
#include "core/formats/model_path.h"
#include "core/formats/onnx/onnx.h"
#include "core/formats/pytorch/pytorch.h"
#include "core/formats/source/source.h"
#include "core/formats/tensorflow/tensorflow.h"
#include "core/formats/tflite/tflite.h"
#include "core/formats/utf16.h"
#include "core/formats/weights/weights.h"
#include "core/formats/zipped_model.h"
#include "core/support/byte_source.h"
#include "core/support/os/file.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "core/support/zip_folder.h"

namespace shapescope {
namespace {

struct FormatReader {
  // By content, and cheaply. A damaged file of the format should still be recognised, so that read() names the cause.
  bool (*recognizes)(std::string_view bytes);
  std::shared_ptr<const Model> (*read)(const ModelFile& file, const ReadOptions& options);
};

// Those with the surest signs come first.
constexpr FormatReader kFormatReaders[] = {{weights::recognizes, weights::read},
                                           {tflite::recognizes, tflite::read},
                                           {keras::recognizes, keras::read},
                                           {dl4j::recognizes, dl4j::read},
                                           {tensorflow::recognizes, tensorflow::read},
                                           {source::recognizes, source::read},
                                           {onnx::recognizes, onnx::read},
                                           {coreml::recognizes, coreml::read}};

// What the archives around a file have used up.
struct Unpacked {
  int depth = 0;
  size_t bytes = 0;
};

std::shared_ptr<const Model> read_by_content(ModelFile file, const ReadOptions& options, Unpacked around = {});

std::shared_ptr<const Model> suiting_options(std::shared_ptr<const Model> model, const ReadOptions& options) {
  if (!options.input_types.empty() && model->format != "dl4j")
    fail("an input type can only be stated for a DL4J model, and this is {}", model->format);
  // Refuses a name where the format has no entry points.
  if (model->entry_points.all.empty()) choose_entry_point({}, options.entry_point, {});
  return model;
}

std::shared_ptr<const Model> read_member(const ZipArchive& archive, const std::string& member,
                                         const ReadOptions& options, Unpacked around) {
  if (around.depth == kMaxZipNesting) fail("zip archives are nested past the limit of {}", kMaxZipNesting);
  if (archive.size_of(member) > kMaxZippedModelBytes - around.bytes) {
    fail("{} unpacks to more than the limit of {}; unpack the archive and open the model inside", printable(member),
         short_bytes(static_cast<double>(kMaxZippedModelBytes)));
  }
  const std::string bytes = archive.read(member, kMaxZippedModelBytes);
  ZipFolder folder(archive, member.substr(0, member.rfind('/') + 1), file_name_of(member));
  try {
    if (bytes.empty()) fail("the file is empty");
    return read_by_content({.bytes = bytes, .archive = &folder, .source = archive.bytes_of(member)}, options,
                           {around.depth + 1, around.bytes + bytes.size()});
  } catch (const Error& error) {
    fail("{}: {}", printable(member), error.what());
  }
}

std::shared_ptr<const Model> read_by_content(ModelFile file, const ReadOptions& options, Unpacked around) {
  if (is_zip(file.bytes) && !weights::is_zipped_weights(file.bytes)) {
    const ZipArchive archive(file.bytes, options.stop, file.source);
    if (pytorch::is_export(archive)) return suiting_options(pytorch::read(archive, file, options), options);
    if (const std::optional<std::string> member = find_zipped_model(archive, file.bytes))
      return read_member(archive, *member, options, around);
  }
  const std::optional<std::string> text =
      weights::is_safetensors(file.bytes) ? std::nullopt : text_from_utf16(file.bytes);
  if (text) {
    file = {.bytes = *text,
            .path = file.path,
            .archive = file.archive,
            .source = file.source ? memory_bytes(*text) : nullptr};
  }
  if (!is_zip(file.bytes)) refuse_foreign_file(file.bytes);
  for (const FormatReader& reader : kFormatReaders) {
    if (reader.recognizes(file.bytes)) return suiting_options(reader.read(file, options), options);
  }
  refuse_unknown_file(file.bytes);
}

// Keras 3 writes a folder in place of the archive when it is told not to zip, and in Hugging Face's repositories.
std::optional<std::string> model_in_keras_folder(const std::filesystem::path& folder) {
  const auto holds = [&](std::string_view name) {
    std::error_code ignored;
    return std::filesystem::exists(folder / name, ignored);
  };
  const bool named_keras = extension_of((folder / "").parent_path().string()) == ".keras";
  if (!holds("config.json") || !(named_keras || holds("metadata.json") || holds("model.weights.h5")))
    return std::nullopt;
  return (folder / "config.json").string();
}

}  // namespace

std::string file_that_holds_model(const std::string& path) {
  if (std::optional<std::string> model = coreml::model_in_package(path)) return *std::move(model);
  if (std::optional<std::string> model = tensorflow::saved_model_in(path)) return *std::move(model);
  if (std::optional<std::string> model = model_in_keras_folder(path)) return *std::move(model);
  return tensorflow::file_meant_by(path).value_or(path);
}

ModelFileKind kind_of_model_file(const std::string& path) try {
  const MappedFile file(file_that_holds_model(path), MappedFile::Reading::kInParts);
  if (weights::recognizes(file.bytes())) return ModelFileKind::kWeights;
  const bool is_known = is_zip(file.bytes()) || ranges::any_of(kFormatReaders, [&](const FormatReader& reader) {
                          return reader.recognizes(file.bytes());
                        });
  return is_known ? ModelFileKind::kModel : ModelFileKind::kOther;
} catch (const Error&) {
  return ModelFileKind::kOther;
}

bool is_model_folder(const std::string& path) {
  return is_one_of(extension_of(file_name_of(path)), {".mlpackage", ".keras"}) || tensorflow::saved_model_in(path);
}

std::shared_ptr<const Model> read_model(const std::string& path, const ReadOptions& options) {
  refuse_foreign_folder(path);
  const std::string model_path = file_that_holds_model(path);
  MappedFile file(model_path, MappedFile::Reading::kInParts);
  try {
    const SharedBytes source = options.locate_weights ? file_bytes(model_path) : nullptr;
    return file.read([&] {
      return read_by_content({.bytes = file.bytes(), .path = model_path, .mapping = &file, .source = source}, options);
    });
  } catch (const Error& error) {
    fail("{}: {}", path, error.what());
  }
}

std::shared_ptr<const Model> read_model_bytes(std::string_view bytes, const ReadOptions& options) {
  return read_by_content(
      {.bytes = bytes, .source = options.locate_weights ? memory_bytes(std::string(bytes)) : nullptr}, options);
}

}  // namespace shapescope
