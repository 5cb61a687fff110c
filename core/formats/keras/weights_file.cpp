#include "core/formats/keras/weights_file.h"

#include <algorithm>
#include <filesystem>

#include "core/formats/common/weights_table.h"
#include "core/formats/keras/draft.h"
#include "core/formats/keras/hdf5_weights.h"
#include "core/formats/keras/keras.h"
#include "core/support/companion.h"
#include "core/support/git_lfs.h"
#include "core/support/os/file.h"
#include "core/support/text.h"
#include "core/support/zip.h"
#include "core/support/zip_folder.h"

namespace shapescope::keras {
namespace {

constexpr const char* kWeightsMember = "model.weights.h5";
// Where only their shapes are wanted.
constexpr size_t kMostUnpackedWeightBytes = size_t{256} << 20;

// Keras's other ways of storing them.
void refuse_other_stores(const std::function<bool(const std::string& name)>& exists) {
  if (exists("model.weights.json")) fail("they are split over several files by max_shard_size");
  if (exists("model.weights.npz")) fail("they are in model.weights.npz, not in {}", kWeightsMember);
}

// Nothing if there is no such file, or if it must not be read.
std::optional<std::string> existing_companion(const ModelFile& file, const std::string& name) {
  const std::optional<std::string> path = file.path.empty() ? std::nullopt : companion_path(file.path, name);
  std::error_code ignored;
  return path && std::filesystem::exists(*path, ignored) ? path : std::nullopt;
}

// Files that are read as one.
class JoinedShards final : public ByteSource {
 public:
  void add(SharedBytes shard) {
    ends_.push_back(size() + shard->size());
    shards_.push_back(std::move(shard));
  }

  uint64_t size() const override { return ends_.empty() ? 0 : ends_.back(); }

  void read(uint64_t offset, std::span<char> into) const override {
    while (!into.empty()) {
      const size_t index = std::ranges::upper_bound(ends_, offset) - ends_.begin();
      if (index == ends_.size()) fail("the weights lie past the end of their shards; one may be cut short");
      const uint64_t count = std::min<uint64_t>(into.size(), ends_[index] - offset);
      shards_[index]->read(offset - (index == 0 ? 0 : ends_[index - 1]), into.first(count));
      offset += count;
      into = into.subspan(count);
    }
  }

 private:
  std::vector<SharedBytes> shards_;
  std::vector<uint64_t> ends_;
};

// Null if no shard is there, as when a model.json is passed on alone.
SharedBytes joined_shards(const ModelFile& file, Json paths, double stated_bytes) {
  const auto joined = std::make_shared<JoinedShards>();
  std::optional<std::string> missing;
  for (const Json listed : paths.items()) {
    const std::string name(listed.text());
    SharedBytes shard = file.archive != nullptr ? file.archive->bytes_of(name) : nullptr;
    if (const std::optional<std::string> path = existing_companion(file, name)) shard = file_bytes(*path);
    if (shard)
      joined->add(std::move(shard));
    else
      missing = name;
  }
  if (missing && joined->size() == 0) return nullptr;
  if (missing) return unreadable_bytes(fmt::format("the shard {} is missing", printable(*missing)));
  // One that is cut short would shift all after it.
  if (static_cast<double>(joined->size()) == stated_bytes) return joined;
  return unreadable_bytes(fmt::format("the shards from {} on hold {} bytes, but the manifest lists {}",
                                      printable(paths.at(0).text()), joined->size(), stated_bytes));
}

StoredWeight weight_in_manifest(Json listed) {
  StoredWeight weight{.path = std::string(listed["name"].text()), .type = element_type_of(listed["dtype"])};
  for (const Json size : listed["shape"].items())
    weight.ref.sizes.push_back(std::max<int64_t>(size.integer().value_or(0), 0));
  const Json quantization = listed["quantization"];
  weight.ref.type = quantization.is_map() ? element_type_of(quantization["dtype"]) : weight.type;
  if (quantization.is_map() && is_integer(weight.ref.type)) {
    const std::optional<double> scale = quantization["scale"].number();
    const std::optional<double> least = quantization["min"].number();
    if (!scale || !least) fail("the quantization of {} lacks its scale or its min", printable(weight.path));
    weight.quantization =
        std::make_shared<const Quantization>(Quantization{.scales = Array::scalar(ElementType::kFloat32, *scale),
                                                          .offsets = Array::scalar(ElementType::kFloat32, *least)});
  }
  return weight;
}

std::vector<StoredWeight> list_manifest(const ModelFile& file, Json manifest) {
  std::vector<StoredWeight> weights;
  for (const Json group : manifest.items()) {
    const size_t first = weights.size();
    double bytes = 0;
    for (const Json listed : group["weights"].items()) {
      WeightRef& ref = weights.emplace_back(weight_in_manifest(listed)).ref;
      ref.offset = static_cast<uint64_t>(std::min(bytes, 1e18));
      bytes += stored_bytes_of(ref);
    }
    const SharedBytes shards = file.source ? joined_shards(file, group["paths"], bytes) : nullptr;
    for (size_t i = first; i < weights.size(); ++i) weights[i].ref.source = shards;
  }
  return weights;
}

}  // namespace

StoredWeights weights_in_hdf5(const ModelFile& file, const std::stop_token& stop) {
  return {StoredWeights::Naming::kByGroup, [&] { return list_hdf5_weights(file.bytes, file.source, stop); }};
}

StoredWeights weights_in_archive(const ModelFile& file, const std::stop_token& stop) {
  return {StoredWeights::Naming::kByClass, [&]() -> std::vector<StoredWeight> {
            const ZipArchive archive(file.bytes, stop, file.source);
            const std::optional<std::string> member = archive.find_file(kWeightsMember);
            if (!member) {
              if (file.source)
                refuse_other_stores([&](const auto& name) { return archive.find_file(name).has_value(); });
              return {};
            }
            const SharedBytes source = archive.bytes_of(*member);
            if (const std::optional<uint64_t> offset = archive.offset_of(*member))
              return list_hdf5_weights(file.bytes.substr(*offset, archive.size_of(*member)), source, stop);
            const size_t most = source ? kMaxUnpackedMemberBytes : kMostUnpackedWeightBytes;
            return list_hdf5_weights(archive.read(*member, most), source, stop);
          }};
}

StoredWeights weights_beside(const ModelFile& file, const std::stop_token& stop) {
  return {StoredWeights::Naming::kByClass, [&]() -> std::vector<StoredWeight> {
            const std::optional<std::string> path = existing_companion(file, kWeightsMember);
            if (!path) {
              if (file.source)
                refuse_other_stores([&](const auto& name) { return existing_companion(file, name).has_value(); });
              return {};
            }
            const MappedFile mapped(*path, MappedFile::Reading::kInParts);
            if (is_lfs_pointer(mapped.bytes())) fail("{} is a Git LFS pointer", kWeightsMember);
            return list_hdf5_weights(mapped.bytes(), file.source ? file_bytes(*path) : nullptr, stop);
          }};
}

StoredWeights weights_in_manifest(const ModelFile& file, Json manifest) {
  // What was converted from a .keras archive keeps its names.
  const bool by_class = mentions(manifest.at(0)["weights"].at(0)["name"].text(), "/vars/");
  return {by_class ? StoredWeights::Naming::kByClass : StoredWeights::Naming::kByName,
          [&file, manifest] { return list_manifest(file, manifest); }};
}

std::shared_ptr<const Model> model_of_weights(const ModelFile& file, const ReadOptions& options) {
  ModelBuilder builder("keras", options.stop);
  builder.state_traits(kTraits, options.keep_settings);
  builder.add_fact("Container", "HDF5, weights only");
  for (const StoredWeight& weight : list_hdf5_weights(file.bytes, file.source, options.stop)) {
    // A layer's group repeats its name: conv/conv/kernel:0.
    std::string name = weight.path.substr(0, weight.path.rfind(":0"));
    const size_t length = name.find('/') + 1;
    if (name.compare(length, length, name, 0, length) == 0) name.erase(0, length);
    locate_stored(builder, weights::add_weight_layer(builder, name, weight_tensor(weight.type, weight.ref.sizes)),
                  weight);
  }
  if (builder.model().layers.empty()) fail("this Keras file holds neither layers nor weights");
  builder.warn(kNoLayer,
               "This file holds only weights, not the layers. To see the network, build the model in Python and write "
               "it with model.save(\"model.keras\") or model.to_json().");
  return builder.finish();
}

}  // namespace shapescope::keras
