#include "core/formats/keras/keras.h"

#include <algorithm>
#include <filesystem>

#include "core/formats/common/byte_order_mark.h"
#include "core/formats/keras/hdf5_root.h"
#include "core/formats/keras/network.h"
#include "core/formats/keras/weights_file.h"
#include "core/formats/keras/wiring.h"
#include "core/support/companion.h"
#include "core/support/os/file.h"
#include "core/support/os/paging.h"
#include "core/support/text.h"
#include "core/support/zip.h"

namespace shapescope::keras {
namespace {

constexpr size_t kHeadBytes = 1 << 16;
// Each reading may refute more of the shapes that layers state. The last believes none.
constexpr int kMostReadings = 4;

// What any of the containers holds.
struct Saved {
  std::string container;
  std::shared_ptr<const nlohmann::json> configuration;  // null in a file of weights alone
  std::string version;
  StoredWeights weights;
  bool is_of_theano = false;
};

std::string version_in(std::string_view metadata) {
  return std::string(Json(*parse_json(metadata))["keras_version"].text());
}

Saved open_archive(const ModelFile& file, const std::stop_token& stop) {
  const ZipArchive archive(file.bytes);
  const std::optional<std::string> configuration = archive.find_file("config.json");
  if (!configuration) fail("this Keras archive has no config.json, which describes the layers");
  const std::optional<std::string> metadata = archive.find_file("metadata.json");
  return {".keras archive", parse_json(archive.read(*configuration, kMostJsonBytes)),
          metadata ? version_in(archive.read(*metadata, kHeadBytes)) : "", weights_in_archive(file, stop)};
}

Saved open_hdf5(const ModelFile& file, const std::stop_token& stop) {
  const Hdf5Root root = read_hdf5_root(file.bytes, stop);
  if (root.model_config.empty() && !root.has_weights) fail("this HDF5 file holds no Keras model");
  if (root.model_config.empty()) return {};
  return {"HDF5", parse_json(root.model_config), root.keras_version, weights_in_hdf5(file, stop), root.is_of_theano};
}

Saved open_json(const ModelFile& file, const std::stop_token& stop) {
  Saved saved{"JSON", parse_json(paged_in(file.bytes))};
  // json.dump(model.to_json(), file) writes the configuration as one string.
  if (const Json root(*saved.configuration); root.is_text()) saved.configuration = parse_json(root.text());
  saved.weights = weights_in_manifest(file, Json(*saved.configuration)["weightsManifest"]);
  if (file_name_of(file.path) != "config.json") return saved;

  saved.weights = weights_beside(file, stop);
  const std::optional<std::string> metadata = companion_path(file.path, "metadata.json");
  if (std::error_code ignored; metadata && std::filesystem::is_regular_file(*metadata, ignored)) {
    saved.container = ".keras folder";
    try {
      saved.version = version_in(MappedFile(*metadata).bytes());
    } catch (const Error& error) {
      fail("the metadata.json beside it cannot be read: {}", error.what());
    }
  }
  return saved;
}

Dialect dialect_of(std::string_view version, Json model) {
  const std::vector<std::string_view> parts = split(version, '.');
  const std::optional<int64_t> major = parse_integer(parts[0]);
  if (!major) {
    const bool is_third = layer_list(model).at(0)["config"].has("batch_shape") || model["config"]["dtype"].is_map();
    Json first = model;
    while (layer_list(first).is_list()) first = layer_list(first).at(0);
    if (first["config"].has("input_dtype")) return Dialect::kKeras1;
    return is_third ? Dialect::kKeras3 : Dialect::kTfKeras;
  }
  if (*major < 2) return Dialect::kKeras1;
  if (*major > 2) return Dialect::kKeras3;
  const bool early = parts.size() > 1 && parse_integer(parts[1]).value_or(0) < 4;
  return early && !version.ends_with("-tf") ? Dialect::kStandalone : Dialect::kTfKeras;
}

std::shared_ptr<const Model> read_noting_rows(const ModelFile& file, const ReadOptions& options,
                                              std::vector<std::string_view>* rows_used) {
  Saved saved = is_hdf5(file.bytes)  ? open_hdf5(file, options.stop)
                : is_zip(file.bytes) ? open_archive(file, options.stop)
                                     : open_json(file, options.stop);
  if (!saved.configuration) return model_of_weights(file, options);
  Json model(*saved.configuration);
  // TensorFlow.js wraps the same configuration.
  if (model.has("modelTopology")) model = model["modelTopology"];
  if (saved.version.empty()) saved.version = model["keras_version"].text();
  saved.is_of_theano = saved.is_of_theano || model["backend"].text() == "theano";
  if (model.has("model_config")) model = model["model_config"];

  Established evidence{.weights = std::move(saved.weights), .rows_used = rows_used};
  for (int reading = 1;; ++reading) {
    evidence.refutes_all = reading == kMostReadings;
    const size_t refuted = evidence.refuted.size();
    Draft draft(dialect_of(saved.version, model), options, evidence);
    draft.is_of_theano = saved.is_of_theano;
    draft.builder().add_fact("Container", saved.container);
    if (!saved.version.empty()) draft.builder().add_fact("Keras version", saved.version);
    read_network(draft, model);
    if (evidence.refuted.size() > refuted) continue;
    if (const std::string& failure = evidence.weights.failure(); !failure.empty()) {
      draft.builder().warn(kNoLayer, fmt::format("The stored weights could tell more of the layers that are code, but "
                                                 "cannot be read: {}.",
                                                 failure));
    }
    if (file.source) draft.locate_weights();
    return draft.builder().finish();
  }
}

}  // namespace

bool recognizes(std::string_view bytes) {
  if (is_hdf5(bytes)) return true;
  std::string_view head = bytes.substr(0, kHeadBytes);
  if (is_zip(bytes)) {
    // Names stand before each member and again at the end, so this also holds for an archive that is cut short.
    const std::string_view tail = bytes.substr(bytes.size() - head.size());
    return mentions(tail, "model.weights.") || (mentions(head, "config.json") && mentions(head, "metadata.json"));
  }
  head = trimmed(without_byte_order_mark(head));
  return (head.starts_with('{') && mentions(head, "\"class_name\"")) ||
         (head.starts_with("\"{") && mentions(head, "\\\"class_name\\\""));
}

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options) {
  return read_noting_rows(file, options, nullptr);
}

std::vector<std::string_view> rows_used_by(std::string_view bytes) {
  std::vector<std::string_view> rows;
  read_noting_rows({.bytes = bytes}, {.keep_attributes = false}, &rows);
  return rows;
}

}  // namespace shapescope::keras
