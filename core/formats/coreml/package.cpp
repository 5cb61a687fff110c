// Finds the model inside a NAME.mlpackage folder.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/formats/coreml/coreml.h"
#include "core/formats/utf16.h"
#include "core/support/file.h"
#include "core/support/text.h"

namespace shapescope::coreml {
namespace {

std::string root_item_path(const std::string& manifest_path) {
  constexpr size_t kMaxManifestBytes = 1 << 20;
  const MappedFile file(manifest_path);
  if (file.bytes().size() > kMaxManifestBytes)
    fail("{} is past the limit of {} for a manifest", manifest_path, short_bytes(kMaxManifestBytes));
  const std::string text = text_from_utf16(file.bytes()).value_or(std::string(file.bytes()));
  const nlohmann::json manifest = nlohmann::json::parse(text, nullptr, false);
  if (manifest.is_discarded()) fail("{} is damaged: it is not valid JSON", manifest_path);
  try {
    const auto& root = manifest.at("rootModelIdentifier").get_ref<const std::string&>();
    return manifest.at("itemInfoEntries").at(root).at("path").get<std::string>();
  } catch (const nlohmann::json::exception&) {
    fail("{} does not say which item of the package is its model", manifest_path);
  }
}

}  // namespace

std::optional<std::string> model_in_package(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const bool is_manifest = lower_case(file_name_of(path)) == "manifest.json";
  if (!is_manifest && !fs::is_directory(path, ignored)) return std::nullopt;
  const fs::path folder = is_manifest ? folder_of(path) : path;
  const fs::path manifest = is_manifest ? fs::path(path) : folder / "Manifest.json";
  std::string item = "com.apple.CoreML/model.mlmodel";
  if (fs::exists(manifest, ignored)) {
    if (!path_inside(folder, manifest.filename()))
      fail("{} is a link to a file outside the package", manifest.string());
    item = root_item_path(manifest);
  } else if (!fs::exists(folder / "Data" / item, ignored)) {
    if (extension_of((folder / "").parent_path()) == ".mlpackage")
      fail("the package {} has neither a Manifest.json nor a model", path);
    return std::nullopt;
  }
  const std::optional<std::string> model = path_inside(folder, fs::path("Data") / item);
  if (!model) fail("the model of {}, '{}', is outside the package", folder.string(), item);
  if (!fs::exists(*model, ignored)) fail("the package {} lacks its model, Data/{}", folder.string(), item);
  return model;
}

}  // namespace shapescope::coreml
