// Finds the model inside a NAME.mlpackage folder.
#include <filesystem>

#include "core/formats/common/json.h"
#include "core/formats/coreml/coreml.h"
#include "core/formats/utf16.h"
#include "core/support/companion.h"
#include "core/support/git_lfs.h"
#include "core/support/os/file.h"
#include "core/support/text.h"

namespace shapescope::coreml {

std::string model_in_manifest(std::string_view manifest, const std::string& name) {
  if (manifest.size() > kMaxManifestBytes)
    fail("{} is past the limit of {} for a manifest", name, short_bytes(kMaxManifestBytes));
  if (is_lfs_pointer(manifest)) fail("{} is a Git LFS pointer; run 'git lfs pull' to fetch the package", name);
  const std::string text = text_from_utf16(manifest).value_or(std::string(manifest));
  const nlohmann::json entries = read_json(text, name + " is damaged: it is not valid JSON");
  try {
    const auto& root = entries.at("rootModelIdentifier").get_ref<const std::string&>();
    return "Data/" + entries.at("itemInfoEntries").at(root).at("path").get<std::string>();
  } catch (const nlohmann::json::exception&) {
    fail("{} does not say which item of the package is its model", name);
  }
}

std::optional<std::string> model_in_package(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const bool is_manifest = lower_case(file_name_of(path)) == "manifest.json";
  if (!is_manifest && !fs::is_directory(path, ignored)) return std::nullopt;
  const fs::path folder = is_manifest ? folder_of(path) : path;
  const std::string manifest = is_manifest ? path : (folder / "Manifest.json").string();
  std::string item = "Data/com.apple.CoreML/model.mlmodel";
  if (fs::exists(manifest, ignored)) {
    const MappedFile file(manifest);
    item = file.read([&] { return model_in_manifest(file.bytes(), manifest); });
  } else if (!fs::exists(folder / item, ignored)) {
    if (extension_of((folder / "").parent_path().string()) == ".mlpackage")
      fail("the package {} has neither a Manifest.json nor a model", path);
    return std::nullopt;
  }
  std::optional<std::string> model = companion_path(manifest, item);
  if (!model) fail("the model of {}, '{}', is outside the package", folder.string(), item);
  if (!fs::exists(*model, ignored)) fail("the package {} lacks its model, {}", folder.string(), item);
  return model;
}

}  // namespace shapescope::coreml
