#include "core/formats/weights/safetensors.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "core/formats/common/byte_order_mark.h"
#include "core/formats/common/json.h"
#include "core/formats/common/torch_save.h"
#include "core/formats/common/weights_table.h"
#include "core/formats/foreign.h"
#include "core/formats/weights/weights.h"
#include "core/support/companion.h"
#include "core/support/limits.h"
#include "core/support/os/file.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

// The file is the length of a header in 8 bytes, the header in JSON, and the tensors' bytes without gaps.
namespace shapescope::weights {
namespace {

using Metadata = std::map<std::string, std::string>;

ElementType safetensors_type(std::string_view dtype) {
  using enum ElementType;
  constexpr std::pair<std::string_view, ElementType> kTypes[] = {{"BOOL", kBool},
                                                                 {"U8", kUint8},
                                                                 {"I8", kInt8},
                                                                 {"U16", kUint16},
                                                                 {"I16", kInt16},
                                                                 {"U32", kUint32},
                                                                 {"I32", kInt32},
                                                                 {"U64", kUint64},
                                                                 {"I64", kInt64},
                                                                 {"F4", kFloat4E2M1},
                                                                 {"F6_E2M3", kFloat6E2M3},
                                                                 {"F6_E3M2", kFloat6E3M2},
                                                                 {"F8_E4M3", kFloat8E4M3FN},
                                                                 {"F8_E4M3FNUZ", kFloat8E4M3FNUZ},
                                                                 {"F8_E5M2", kFloat8E5M2},
                                                                 {"F8_E5M2FNUZ", kFloat8E5M2FNUZ},
                                                                 {"F8_E8M0", kFloat8E8M0},
                                                                 {"F16", kFloat16},
                                                                 {"BF16", kBfloat16},
                                                                 {"F32", kFloat32},
                                                                 {"F64", kFloat64},
                                                                 {"C64", kComplex64}};
  for (const auto& [name, type] : kTypes) {
    if (name == dtype) return type;
  }
  return kUnknown;
}

void add_metadata(const nlohmann::json& entries, Metadata& metadata) {
  if (!entries.is_object()) return;
  for (const auto& [key, value] : entries.items()) {
    metadata.try_emplace(key, value.is_string() ? value.get<std::string>()
                                                : value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
}

Integers whole_numbers_in(const nlohmann::json& entry, const char* key, const std::string& name) {
  const auto list = entry.find(key);
  const auto is_whole = [](const nlohmann::json& item) {
    return item.is_number_unsigned() && item.get<int64_t>() >= 0;
  };
  if (list == entry.end() || !list->is_array() || !std::all_of(list->begin(), list->end(), is_whole))
    fail("the safetensors header is damaged: {} has no valid '{}'", printable(name), key);
  return list->get<Integers>();
}

// Its place counts from the end of the header.
std::pair<ListedTensor, Integers> tensor_and_place(const std::string& name, const nlohmann::json& entry) {
  ListedTensor tensor{.name = name, .ref = {.sizes = whole_numbers_in(entry, "shape", name)}};
  const Integers place = whole_numbers_in(entry, "data_offsets", name);
  const auto dtype = entry.find("dtype");
  if (dtype == entry.end() || !dtype->is_string() || place.size() != 2 || place[0] > place[1])
    fail("the safetensors header is damaged: {} has no valid 'dtype' and 'data_offsets'", printable(name));
  tensor.ref.type = safetensors_type(dtype->get<std::string>());
  const uint64_t needed = (checked_element_count(tensor) * bits_of(tensor.ref.type) + 7) / 8;
  if (tensor.ref.type == ElementType::kUnknown) {
    tensor.warning = fmt::format("Its type, {}, is not known.", printable(dtype->get<std::string>()));
  } else if (needed != static_cast<uint64_t>(place[1] - place[0])) {
    fail("the safetensors header is damaged: the shape and type of {} need {} bytes, but it is given {}",
         printable(name), needed, place[1] - place[0]);
  }
  return {std::move(tensor), place};
}

std::vector<ListedTensor> list_safetensors(std::string_view bytes, const SharedBytes& source, Metadata& metadata) {
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), sizeof length);
  if (length > kMaxHeaderBytes) fail("the safetensors header is longer than the limit of {} bytes", kMaxHeaderBytes);
  const uint64_t start = sizeof length + length;
  if (start > bytes.size()) fail("the safetensors file is cut short in its header");
  const nlohmann::json header =
      read_json(paged_in(bytes.substr(sizeof length, length)), "the safetensors header is damaged");
  if (header.size() > kMaxLayers) fail("the file has more than the limit of {} tensors", kMaxLayers);

  std::vector<ListedTensor> tensors;
  std::vector<Integers> places;
  for (const auto& [name, entry] : header.items()) {
    if (name == "__metadata__") {
      add_metadata(entry, metadata);
      continue;
    }
    auto [tensor, place] = tensor_and_place(name, entry);
    tensor.ref.source = source;
    tensor.ref.offset = start + place[0];
    tensors.push_back(std::move(tensor));
    places.push_back(std::move(place));
  }
  ranges::sort(places);
  int64_t end = 0;
  for (const Integers& place : places) {
    if (place[0] != end)
      fail("the safetensors header is damaged: its tensors {} at byte {} of the data",
           place[0] < end ? "overlap" : "leave a gap", std::min(place[0], end));
    end = place[1];
  }
  const auto there = static_cast<int64_t>(bytes.size() - start);
  if (there < end) fail("the safetensors file is cut short: it has {} of {} bytes of data", there, end);
  if (there > end) fail("the safetensors file has {} after its last tensor", counted(there - end, "byte"));
  return tensors;
}

std::vector<ListedTensor> list_shard(ModelBuilder& builder, const ModelFile& index, const std::string& shard,
                                     Metadata& metadata) {
  if (index.path.empty()) fail("it can only be read from a folder on disk");
  const std::optional<std::string> path = companion_path(index.path, shard);
  if (!path) fail("it lies outside the folder of the index");
  const MappedFile file(*path, MappedFile::Reading::kInParts);
  return file.read([&] {
    refuse_foreign_file(file.bytes());
    const SharedBytes source = index.source ? file_bytes(*path) : nullptr;
    if (is_safetensors(file.bytes())) return list_safetensors(file.bytes(), source, metadata);
    if (!is_torch_save(file.bytes())) fail("this is neither a safetensors file nor a PyTorch checkpoint");
    builder.model().format = "pytorch";
    SavedObject saved = read_torch_save(file.bytes(), source);
    if (!saved.modules.empty()) fail("this is a whole model, not a part of a state dict");
    return std::move(saved.tensors);
  });
}

void add_safetensors(ModelBuilder& builder, std::vector<ListedTensor> tensors, const Metadata& metadata) {
  if (tensors.empty()) fail("this is a safetensors file without any tensors");
  for (const auto& [name, value] : metadata) builder.add_fact(name, value);
  add_tensors(builder, std::move(tensors));
}

}  // namespace

bool is_safetensors(std::string_view bytes) {
  return bytes.size() > 8 && bytes.substr(4, 5) == std::string_view("\0\0\0\0{", 5);
}

void read_safetensors(ModelBuilder& builder, const ModelFile& file) {
  Metadata metadata;
  std::vector<ListedTensor> tensors = list_safetensors(file.bytes, file.source, metadata);
  add_safetensors(builder, std::move(tensors), metadata);
}

void read_shards(ModelBuilder& builder, const ModelFile& file, const std::stop_token& stop) {
  const nlohmann::json index =
      read_json(without_byte_order_mark(paged_in(file.bytes)), "the checkpoint's index is damaged");
  const auto map = index.find("weight_map");
  if (map == index.end() || !map->is_object() || map->empty()) fail("the checkpoint's index lists no tensors");
  std::set<std::string> shards;
  for (const auto& [name, shard] : map->items()) {
    if (!shard.is_string()) fail("the checkpoint's index names no shard for {}", printable(name));
    shards.insert(shard.get<std::string>());
  }
  Metadata metadata;
  if (const auto own = index.find("metadata"); own != index.end()) add_metadata(*own, metadata);
  std::vector<ListedTensor> tensors;
  std::set<std::string> names;
  for (const std::string& shard : shards) {
    if (stop.stop_requested()) throw Cancelled();
    try {
      for (ListedTensor& tensor : list_shard(builder, file, shard, metadata)) {
        if (!names.insert(tensor.name).second) fail("{} is in an earlier shard too", printable(tensor.name));
        tensors.push_back(std::move(tensor));
      }
      if (tensors.size() > kMaxLayers) fail("the checkpoint has more than the limit of {} tensors", kMaxLayers);
    } catch (const Error& error) {
      fail("the shard {}: {}", printable(shard), error.what());
    }
  }
  for (const auto& [name, shard] : map->items()) {
    if (!names.contains(name))
      fail("the index puts {} in {}, which lacks it", printable(name), printable(shard.get<std::string>()));
  }
  builder.add_fact("Shards", std::to_string(shards.size()));
  add_safetensors(builder, std::move(tensors), metadata);
}

}  // namespace shapescope::weights
