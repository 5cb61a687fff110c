#include "core/formats/keras/keras.h"

#include <algorithm>

#include "core/formats/keras/hdf5_root.h"
#include "core/formats/keras/network.h"
#include "core/support/file.h"
#include "core/support/text.h"
#include "core/support/zip.h"

namespace shapescope::keras {
namespace {

constexpr size_t kHeadBytes = 1 << 16;

// What any of the three containers holds.
struct Saved {
  std::string container;
  std::shared_ptr<const nlohmann::json> configuration;
  std::string version;
};

Saved open_archive(std::string_view bytes) {
  const ZipArchive archive(bytes);
  const std::optional<std::string> configuration = archive.find_file("config.json");
  if (!configuration) fail("this Keras archive has no config.json, which describes the layers");
  Saved saved{".keras archive", parse_json(archive.read(*configuration, kMostJsonBytes))};
  if (const std::optional<std::string> metadata = archive.find_file("metadata.json")) {
    saved.version = Json(*parse_json(archive.read(*metadata, kHeadBytes)))["keras_version"].text();
  }
  return saved;
}

Saved open_hdf5(std::string_view bytes, const std::stop_token& stop) {
  const Hdf5Root root = read_hdf5_root(bytes, stop);
  if (!root.model_config.empty()) return {"HDF5", parse_json(root.model_config), root.keras_version};
  if (!root.has_weights) fail("this HDF5 file holds no Keras model");
  fail(
      "this Keras file holds only weights, not the layers. Build the model in Python, then write it with "
      "model.save(\"model.keras\") or model.to_json()");
}

Saved open_json(std::string_view bytes) {
  Saved saved{"JSON", parse_json(bytes)};
  // json.dump(model.to_json(), file) writes the configuration as one string.
  if (const Json root(*saved.configuration); root.is_text()) saved.configuration = parse_json(root.text());
  return saved;
}

Dialect dialect_of(std::string_view version, Json model) {
  const std::vector<std::string_view> parts = split(version, '.');
  const std::optional<int64_t> major = parse_integer(parts[0]);
  if (!major) {
    const Json first = model["config"]["layers"].at(0);
    const bool is_third = first["config"].has("batch_shape") || model["config"]["dtype"].is_map() ||
                          model["layers"].at(0)["config"].has("batch_shape");
    return is_third ? Dialect::kKeras3 : Dialect::kTfKeras;
  }
  if (*major < 2) fail("Keras {} wrote this model. Load it in Keras 2 and save it again", printable(version));
  if (*major > 2) return Dialect::kKeras3;
  const bool early = parts.size() > 1 && parse_integer(parts[1]).value_or(0) < 4;
  return early && !version.ends_with("-tf") ? Dialect::kStandalone : Dialect::kTfKeras;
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
  if (head.starts_with("\xEF\xBB\xBF")) head.remove_prefix(3);
  head = trimmed(head);
  return (head.starts_with('{') && mentions(head, "\"class_name\"")) ||
         (head.starts_with("\"{") && mentions(head, "\\\"class_name\\\""));
}

std::shared_ptr<const Model> read(const ModelFile& file, const ReadOptions& options) {
  Saved saved = is_hdf5(file.bytes)  ? open_hdf5(file.bytes, options.stop)
                : is_zip(file.bytes) ? open_archive(file.bytes)
                                     : open_json(file.bytes);
  Json model(*saved.configuration);
  // TensorFlow.js wraps the same configuration.
  if (model.has("modelTopology")) model = model["modelTopology"];
  if (saved.version.empty()) saved.version = model["keras_version"].text();
  if (model.has("model_config")) model = model["model_config"];

  Draft draft(dialect_of(saved.version, model), options);
  draft.builder().add_fact("Container", saved.container);
  if (!saved.version.empty()) draft.builder().add_fact("Keras version", saved.version);
  read_network(draft, model);
  return draft.builder().finish();
}

}  // namespace shapescope::keras
