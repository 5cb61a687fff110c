#include "core/formats/keras/weights_file.h"

#include <algorithm>
#include <filesystem>

#include "core/formats/keras/draft.h"
#include "core/ops/source.h"
#include "core/ops/specialized.h"
#include "core/support/companion.h"
#include "core/support/git_lfs.h"
#include "core/support/os/file.h"
#include "core/support/zip.h"

namespace shapescope::keras {
namespace {

constexpr const char* kWeightsMember = "model.weights.h5";
constexpr size_t kMostUnpackedWeightBytes = size_t{256} << 20;

// Keras does not compress the member, so it can be read where it lies: after a local header, which ends with the
// lengths of the name and of an extra field, then those two.
std::optional<std::string_view> uncompressed_member(std::string_view archive, std::string_view name) {
  constexpr size_t kHeaderBytes = 30;
  const auto length_at = [&](size_t at) {
    return static_cast<uint8_t>(archive[at]) + size_t{256} * static_cast<uint8_t>(archive[at + 1]);
  };
  for (size_t at = archive.find(name, kHeaderBytes); at != std::string_view::npos; at = archive.find(name, at + 1)) {
    if (!is_zip(archive.substr(at - kHeaderBytes)) || length_at(at - 4) != name.size()) continue;
    const std::string_view contents = archive.substr(std::min(archive.size(), at + name.size() + length_at(at - 2)));
    return is_hdf5(contents) ? std::optional(contents) : std::nullopt;
  }
  return std::nullopt;
}

void count_as_weight(const Constant& constant, Derivation& why) {
  constant.infer(why);
  why.implied_weight("weight", why.shape(0));
}

}  // namespace

StoredWeights weights_in_hdf5(std::string_view bytes, const std::stop_token& stop) {
  return {StoredWeights::Naming::kByName, [=] { return list_hdf5_weights(bytes, stop); }};
}

StoredWeights weights_in_archive(std::string_view bytes, const std::stop_token& stop) {
  return {StoredWeights::Naming::kByClass, [=]() -> std::vector<StoredWeight> {
            const ZipArchive archive(bytes);
            const std::optional<std::string> member = archive.find_file(kWeightsMember);
            if (!member) return {};
            if (const auto in_place = uncompressed_member(bytes, *member)) return list_hdf5_weights(*in_place, stop);
            return list_hdf5_weights(archive.read(*member, kMostUnpackedWeightBytes), stop);
          }};
}

StoredWeights weights_beside(const std::string& configuration_path, const std::stop_token& stop) {
  return {StoredWeights::Naming::kByClass, [=]() -> std::vector<StoredWeight> {
            const std::optional<std::string> path = companion_path(configuration_path, kWeightsMember);
            std::error_code ignored;
            if (!path || !std::filesystem::exists(*path, ignored)) return {};
            const MappedFile file(*path);
            if (is_lfs_pointer(file.bytes())) fail("{} is a Git LFS pointer", kWeightsMember);
            return list_hdf5_weights(file.bytes(), stop);
          }};
}

StoredWeights weights_in_manifest(Json manifest) {
  return {StoredWeights::Naming::kByName, [=] {
            std::vector<StoredWeight> weights;
            for (const Json group : manifest.items()) {
              for (const Json listed : group["weights"].items()) {
                StoredWeight& weight = weights.emplace_back(
                    StoredWeight{std::string(listed["name"].text()), element_type_of(listed["dtype"])});
                for (const Json size : listed["shape"].items())
                  weight.sizes.push_back(std::max<int64_t>(size.integer().value_or(0), 0));
              }
            }
            return weights;
          }};
}

std::shared_ptr<const Model> model_of_weights(std::string_view bytes, const ReadOptions& options) {
  ModelBuilder builder("keras", options.stop);
  builder.add_fact("Container", "HDF5, weights only");
  for (const StoredWeight& weight : list_hdf5_weights(bytes, options.stop)) {
    // A layer's group repeats its name: conv/conv/kernel:0.
    std::string name = weight.path.substr(0, weight.path.rfind(":0"));
    const size_t length = name.find('/') + 1;
    if (name.compare(length, length, name, 0, length) == 0) name.erase(0, length);
    const ValueId stored = builder.add_constant("", weight_tensor(weight.type, weight.sizes));
    builder.add_step(builder.add_layer(name, "Weight", {stored}, {builder.add_value(name)}),
                     with_rule(Constant{}, count_as_weight));
  }
  if (builder.model().layers.empty()) fail("this Keras file holds neither layers nor weights");
  builder.warn(kNoLayer,
               "This file holds only weights, not the layers. To see the network, build the model in Python and write "
               "it with model.save(\"model.keras\") or model.to_json().");
  return builder.finish();
}

}  // namespace shapescope::keras
