#include "core/formats/onnx/external_data.h"

#include <cmath>
#include <filesystem>
#include <unordered_set>

#include "core/formats/onnx/stored.h"
#include "core/support/companion.h"
#include "core/support/git_lfs.h"
#include "core/support/os/file.h"
#include "core/support/text.h"
#include "core/support/zip_folder.h"

namespace shapescope::onnx {
namespace {

bool holds_whole_numbers(ElementType type) {
  return type == ElementType::kInt64 || type == ElementType::kInt32 || type == ElementType::kBool;
}

// The stored tensors by which a size may be scaled. Any other floats are weights.
std::unordered_set<std::string_view> stored_factors(const Model& model) {
  std::unordered_set<std::string_view> names;
  for (const Layer& layer : model.layers) {
    if (!is_one_of(layer.op, {"Resize", "Upsample", "Range", "Mul", "Div"})) continue;
    for (const ValueId input : layer.inputs) {
      if (input != kNoValue && model.values[input].constant) names.insert(model.values[input].name);
    }
  }
  return names;
}

}  // namespace

ExternalData::File ExternalData::find(const std::string& location) const {
  if (archive_ != nullptr) {
    const std::optional<uint64_t> size = archive_->size_of(location);
    return size ? File{location, *size} : File{.fault = "is not in the archive", .missing = true};
  }
  if (model_path_.empty()) return {.fault = "was not given with the model", .missing = true};
  const std::optional<std::string> path = companion_path(model_path_, location);
  if (!path) return {.fault = "is not read, since its path or a link leads out of the model's folder"};
  std::error_code error;
  if (std::filesystem::status(*path, error).type() == std::filesystem::file_type::not_found) {
    if (std::filesystem::is_symlink(*path, error)) return {.fault = "is a link to a file that is missing"};
    return {.fault = "is missing", .missing = true};
  }
  if (!std::filesystem::is_regular_file(*path, error)) return {.fault = "is not a regular file"};
  const uint64_t size = std::filesystem::file_size(*path, error);
  return error ? File{.fault = "cannot be read"} : File{*path, size};
}

std::optional<std::string> ExternalData::read(const File& file, uint64_t offset, size_t size) const {
  return archive_ != nullptr ? archive_->read_part(file.path, offset, size) : read_file_part(file.path, offset, size);
}

ExternalData::File ExternalData::open(const std::string& location) const {
  File file = find(location);
  if (!file.fault.empty()) return file;
  const std::optional<std::string> head = read(file, 0, std::min<uint64_t>(file.size, kLfsPointerHead));
  if (!head) return {.fault = "cannot be read"};
  if (is_lfs_pointer(*head)) return {.fault = "is a Git LFS pointer, not the data; run 'git lfs pull' to fetch it"};
  return file;
}

Tensor ExternalData::tensor(const RawTensor& raw, bool is_attribute) {
  if (raw.external.empty() || !raw.raw.empty()) return stored_tensor(raw, "");
  std::map<std::string, std::string> entries{{"offset", "0"}};
  for (const Bytes entry : raw.external) {
    auto [key, text] = stored_entry(entry);
    entries[key] = std::move(text);
  }
  const auto [place, is_new] = files_.try_emplace(entries["location"]);
  File& file = place->second;
  if (is_new) file = open(place->first);

  const ElementType type = element_type_of(raw.element);
  const int64_t offset = parse_integer(entries["offset"]).value_or(-1);
  // Saturates, since the sizes of a damaged file may be anything.
  double count = 1;
  for (const int64_t size : raw.sizes) count *= static_cast<double>(std::max<int64_t>(size, 0));
  const double needed = std::ceil(count * bits_of(type) / 8);
  const bool inside = offset >= 0 && static_cast<double>(offset) + needed <= static_cast<double>(file.size);
  if (!inside && file.fault.empty()) {
    file.fault = offset < 0 ? fmt::format("has no offset '{}', where {} is said to lie", entries["offset"], raw.name)
                            : fmt::format("is cut short: it has {} bytes, but {} ends at {:.0f}", file.size, raw.name,
                                          static_cast<double>(offset) + needed);
  }
  if (!worth_folding(type, raw.sizes) || needed == 0) return stored_tensor(raw, "");
  const std::optional<std::string> bytes = inside ? read(file, offset, static_cast<size_t>(needed)) : std::nullopt;
  if (!bytes && file.fault.empty()) file.fault = "cannot be read";
  if (!bytes) (is_attribute || holds_whole_numbers(type) ? file.unread : file.unread_floats).emplace_back(raw.name);
  return stored_tensor(raw, bytes.value_or(""));
}

void ExternalData::report(ModelBuilder& builder) const {
  constexpr size_t kMostNamed = 3;
  const auto has_unread_floats = [](const auto& entry) { return !entry.second.unread_floats.empty(); };
  std::unordered_set<std::string_view> factors;
  if (std::ranges::any_of(files_, has_unread_floats)) factors = stored_factors(builder.model());
  size_t faulty = 0;
  size_t warned = 0;
  for (const auto& [location, file] : files_) {
    if (file.fault.empty()) continue;
    if (++faulty <= kMostNamed) builder.add_fact("external data", fmt::format("{} {}", location, file.fault));
    std::vector<std::string> unread = file.unread;
    std::ranges::copy_if(file.unread_floats, std::back_inserter(unread),
                         [&](const std::string& name) { return factors.contains(name); });
    // A model is often shared without its weights, and its shapes do not need them.
    if ((file.missing && unread.empty()) || ++warned > kMostNamed) continue;
    std::string message = fmt::format("The external data file {} {}.", location, file.fault);
    if (!unread.empty()) {
      message +=
          fmt::format(" Any size that depends on {}{} is unknown.", unread[0].empty() ? "a constant in it" : unread[0],
                      unread.size() > 1 ? fmt::format(" or {} more", unread.size() - 1) : "");
    }
    builder.warn(kNoLayer, std::move(message));
  }
  if (warned > kMostNamed)
    builder.warn(kNoLayer, fmt::format("{} cannot be read either.",
                                       counted(static_cast<int64_t>(warned - kMostNamed), "more external data file")));
}

}  // namespace shapescope::onnx
