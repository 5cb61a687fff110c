#include "core/formats/tensorflow/checkpoint.h"

#include "core/formats/tensorflow/limits.h"
#include "core/formats/tensorflow/neighbours.h"
#include "core/formats/tensorflow/sorted_table.h"
#include "core/formats/tensorflow/stored_tensor.h"
#include "core/formats/tf_ops/node.h"
#include "core/support/git_lfs.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::tensorflow {
namespace {

using protobuf::Message;
using weights::ListedTensor;

// Not a weight: it says which Python object each tensor belongs to.
constexpr std::string_view kObjectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH";
constexpr std::string_view kInSlices = "It is stored in slices, whose values are not read.";

// Version 1 keeps an optimizer's variables under the weight's name, and its own.
bool is_of_training(std::string_view key) {
  std::string_view last = key.substr(key.rfind('/') + 1);
  if (last.ends_with("_1")) last.remove_suffix(2);
  return key.starts_with("optimizer/") || key.starts_with("save_counter/") || mentions(key, "/.OPTIMIZER_SLOT/") ||
         is_one_of(last, {"Adam", "Adadelta", "Adagrad", "Ftrl", "Momentum", "RMSProp", "adam_m", "adam_v",
                          "beta1_power", "beta2_power", "global_step"});
}

ListedTensor listed_tensor(std::string_view name, int64_t data_type, const Message& shape) {
  const std::optional<Integers> sizes = tf_ops::decode_shape(shape);
  ListedTensor tensor{.name = std::string(name),
                      .ref = {.type = tf_ops::element_type_of(data_type), .sizes = sizes.value_or(Integers{})},
                      .has_shape = sizes.has_value(),
                      .extra = is_of_training(name) ? "optimizer state" : ""};
  weights::checked_element_count(tensor);
  return tensor;
}

// An index with its shards: the format since TensorFlow 0.12.
class BundleReader {
 public:
  BundleReader(const ModelFile& file, std::string prefix, const std::vector<TableEntry>& entries)
      : neighbours_(file), prefix_(std::move(prefix)), entries_(entries), header_(entries[0].value) {}

  Checkpoint read() {
    for (const TableEntry& entry : entries_) {
      // The keys of slices start with a zero byte.
      if (entry.key.empty() || entry.key[0] == '\0' || entry.key == kObjectGraphKey) continue;
      checkpoint_.tensors.emplace(entry.key, tensor_of(entry.key, Message(entry.value)));
    }
    return std::move(checkpoint_);
  }

  // The names that the variables had in Python, by key. Keys such as "variables/3" say little without them.
  std::map<std::string, std::string> variable_names() const {
    std::map<std::string, std::string> names;
    const std::string graph = object_graph();
    try {
      for (const Message& object : Message(graph).messages(1)) {
        for (const Message& saved : object.messages(2)) names.emplace(saved.text(3), saved.text(2));
      }
    } catch (const protozero::exception&) {
      return {};
    }
    return names;
  }

 private:
  struct Shard {
    std::string name;
    std::optional<uint64_t> size;
    SharedBytes bytes;
  };

  std::string shard_name(const Message& entry) const {
    return fmt::format("{}.data-{:05}-of-{:05}", prefix_, entry.integer(3), header_.integer(1));
  }

  const Shard& shard_of(const Message& entry) {
    const auto [place, is_new] = shards_.try_emplace(entry.integer(3));
    Shard& shard = place->second;
    if (!is_new) return shard;
    shard.name = shard_name(entry);
    shard.size = neighbours_.size_of(shard.name);
    constexpr uint64_t kLongestPointer = 1024;
    if (!shard.size) {
      checkpoint_.problem = fmt::format("{} is missing.", shard.name);
    } else if (*shard.size < kLongestPointer &&
               is_lfs_pointer(neighbours_.read_part(shard.name, 0, *shard.size).value_or(""))) {
      checkpoint_.problem = fmt::format("{} is a Git LFS pointer; run 'git lfs pull' to fetch it.", shard.name);
      shard.size.reset();
    } else {
      shard.bytes = neighbours_.bytes_of(shard.name);
    }
    return shard;
  }

  ListedTensor tensor_of(const std::string& key, const Message& entry) {
    ListedTensor tensor = listed_tensor(key, entry.integer(1), entry.message(2));
    if (entry.has(7)) tensor.warning = kInSlices;
    const uint64_t width = bits_of(tensor.ref.type) / 8;
    if (entry.has(7) || width == 0 || !tensor.has_shape) return tensor;
    const auto offset = static_cast<uint64_t>(entry.integer(4));
    const auto size = static_cast<uint64_t>(entry.integer(5));
    if (size != weights::checked_element_count(tensor) * width)
      fail("the checkpoint's index is damaged: the size of {} does not fit its shape", printable(key));
    const Shard& shard = shard_of(entry);
    if (!shard.size) return tensor;
    if (offset > *shard.size || size > *shard.size - offset) {
      checkpoint_.problem = fmt::format("{} is cut short.", shard.name);
      return tensor;
    }
    tensor.ref.source = shard.bytes;
    tensor.ref.offset = offset;
    tensor.ref.encoding = header_.integer(2) == 0 ? Encoding::kLittleEndian : Encoding::kBigEndian;
    return tensor;
  }

  // A string is stored after its length and a checksum.
  std::string object_graph() const {
    constexpr size_t kChecksumBytes = 4;
    const auto found = ranges::find(entries_, kObjectGraphKey, &TableEntry::key);
    if (found == entries_.end()) return "";
    const Message entry(found->value);
    const auto size = static_cast<uint64_t>(entry.integer(5));
    if (size > kMaxIndexBytes) return "";
    const std::string stored = neighbours_.read_part(shard_name(entry), entry.integer(4), size).value_or("");
    const auto length_end = ranges::find_if(stored, [](char byte) { return (byte & 0x80) == 0; });
    return stored.substr(std::min<size_t>(length_end - stored.begin() + 1 + kChecksumBytes, stored.size()));
  }

  Neighbours neighbours_;
  std::string prefix_;
  const std::vector<TableEntry>& entries_;
  Message header_;
  std::map<int64_t, Shard> shards_;
  Checkpoint checkpoint_;
};

// The first format, which TF-Slim's models come in: one table, with a list of the tensors and then their slices.
Checkpoint single_file_checkpoint(const ModelFile& file, const std::vector<TableEntry>& entries) {
  Checkpoint checkpoint;
  for (const Message& listed : Message(entries[0].value).message(1).messages(1)) {
    ListedTensor tensor = listed_tensor(listed.text(1), listed.integer(3), listed.message(2));
    const std::vector<Message> slices = listed.messages(4);
    const auto is_whole = [](const Message& extent) { return extent.bytes().empty(); };
    if (slices.size() != 1 || !ranges::all_of(slices[0].messages(1), is_whole)) tensor.warning = kInSlices;
    checkpoint.tensors.emplace(listed.text(1), std::move(tensor));
  }
  for (const TableEntry& entry : entries) {
    const Message slice = Message(entry.value, file.mapping).message(2);
    const auto found = checkpoint.tensors.find(slice.text(1));
    if (found == checkpoint.tensors.end() || !found->second.warning.empty()) continue;
    WeightRef& weight = found->second.ref;
    weight = stored_tensor(slice.message(3), found->first, file, weight.type, weight.sizes).weight;
  }
  return checkpoint;
}

std::vector<TableEntry> entries_with_header(std::string_view bytes) {
  std::vector<TableEntry> entries = table_entries(bytes);
  if (entries.empty() || !entries[0].key.empty()) fail("this table is no TensorFlow checkpoint: it has no header");
  return entries;
}

std::string advice_for_layers(const ModelFile& file) {
  const Neighbours neighbours(file);
  const std::string meta_graph = neighbours.own_stem() + ".meta";
  if (neighbours.size_of(meta_graph)) return fmt::format("open {}, which lies beside it", meta_graph);
  if (neighbours.own_stem() == "variables") return "open the folder of the SavedModel that it belongs to";
  return "load them into their model and save that as a SavedModel or as .keras";
}

}  // namespace

Checkpoint checkpoint_beside(const ModelFile& file, const std::string& prefix) {
  const Neighbours neighbours(file);
  const std::string name = prefix + ".index";
  try {
    const std::optional<uint64_t> size = neighbours.size_of(name);
    if (!size) return {.problem = fmt::format("{} is missing.", name)};
    if (*size > kMaxIndexBytes) fail("it is past the limit of {}", short_bytes(kMaxIndexBytes));
    const std::string index = neighbours.read_part(name, 0, *size).value_or("");
    if (is_lfs_pointer(index)) fail("it is a Git LFS pointer; run 'git lfs pull' to fetch it");
    return BundleReader(file, prefix, entries_with_header(index)).read();
  } catch (const Error& error) {
    return {.problem = fmt::format("{}: {}.", name, error.what())};
  } catch (const protozero::exception&) {
    return {.problem = fmt::format("{} is damaged.", name)};
  }
}

std::shared_ptr<const Model> read_checkpoint(const ModelFile& file, const ReadOptions& options) {
  const std::vector<TableEntry> entries = entries_with_header(paged_in(file.bytes));
  BundleReader bundle(file, Neighbours(file).own_stem(), entries);
  const bool is_single_file = Message(entries[0].value).has(1);
  Checkpoint checkpoint = is_single_file ? single_file_checkpoint(file, entries) : bundle.read();
  if (checkpoint.tensors.empty()) fail("this is a TensorFlow checkpoint without any tensors");

  ModelBuilder builder("tf-checkpoint", options.stop);
  builder.state_traits({}, options.keep_settings);
  std::vector<ListedTensor> tensors;
  tensors.reserve(checkpoint.tensors.size());
  for (auto& entry : checkpoint.tensors) tensors.push_back(std::move(entry.second));
  weights::add_tensors(builder, std::move(tensors));
  const std::map<std::string, std::string> names = bundle.variable_names();
  for (Layer& layer : builder.model().layers) {
    if (const auto found = names.find(layer.name); found != names.end())
      layer.attributes = {{"variable", found->second}};
  }
  builder.warn(kNoLayer, fmt::format("This file holds only weights, not the layers. To see the network, {}.",
                                     advice_for_layers(file)));
  if (!checkpoint.problem.empty()) builder.warn(kNoLayer, "The values cannot all be read: " + checkpoint.problem);
  return builder.finish();
}

}  // namespace shapescope::tensorflow
