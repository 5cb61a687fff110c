#include "core/formats/pytorch/archive.h"

#include <fmt/format.h>

#include "core/formats/common/strided_weight.h"
#include "core/formats/common/torch_save.h"
#include "core/formats/pytorch/limits.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::pytorch {
namespace {

constexpr std::string_view kOldGraphName = "serialized_exported_program.json";

// Bytes that are only there while the file is being opened.
class BorrowedBytes final : public ByteSource {
 public:
  explicit BorrowedBytes(std::function<std::string(uint64_t offset, size_t size)> part, uint64_t size)
      : part_(std::move(part)), size_(size) {}

  uint64_t size() const override { return size_; }
  void read(uint64_t offset, std::span<char> into) const override {
    const std::string bytes = offset <= size_ ? part_(offset, into.size()) : "";
    if (bytes.size() != into.size()) fail("the weights are cut short");
    ranges::copy(bytes, into.begin());
  }

 private:
  std::function<std::string(uint64_t offset, size_t size)> part_;
  uint64_t size_;
};

SharedBytes source_of_member(const ZipArchive& archive, const std::string& member) {
  if (SharedBytes lasting = archive.bytes_of(member)) return lasting;
  return std::make_shared<BorrowedBytes>(
      [&archive, member](uint64_t offset, size_t size) { return archive.read_part(member, offset, size); },
      archive.size_of(member));
}

std::string folder_of(const std::string& member) { return member.substr(0, member.rfind('/') + 1); }

}  // namespace

std::vector<ProgramPlace> programs_in(const ZipArchive& archive) {
  if (const std::optional<std::string> old = archive.find_file(std::string(kOldGraphName)))
    return {{.name = "model", .member = *old, .root = folder_of(*old)}};
  const std::optional<std::string> marker = archive.find_file("archive_format");
  if (!marker || !archive.read_part(*marker, 0, 3).starts_with("pt2")) return {};
  const std::string root = folder_of(*marker);
  const std::string folder = root + "models/";
  std::vector<ProgramPlace> places;
  bool is_compiled = false;
  for (const std::string& member : archive.members()) {
    is_compiled = is_compiled || member.starts_with(root + "data/aotinductor/");
    if (!member.starts_with(folder) || !member.ends_with(".json")) continue;
    const std::string name = member.substr(folder.size(), member.rfind('.') - folder.size());
    places.insert(name == "model" ? places.begin() : places.end(), {.name = name, .member = member, .root = root});
  }
  if (!places.empty()) return places;
  if (is_compiled)
    fail("this .pt2 holds code that AOTInductor compiled, and no graph; save the program with torch.export.save");
  fail("this .pt2 holds no graph: {}model.json is missing", printable(folder));
}

std::string_view member_bytes(const ZipArchive& archive, std::string_view bytes, const std::string& member,
                              size_t most_bytes, std::string& buffer) {
  const std::optional<uint64_t> offset = archive.offset_of(member);
  if (!offset || archive.size_of(member) > most_bytes) return buffer = archive.read(member, most_bytes);
  return paged_in(bytes.substr(std::min<uint64_t>(*offset, bytes.size()), archive.size_of(member)));
}

StoredTensors::StoredTensors(const ZipArchive& archive, std::string_view bytes, const ProgramPlace& place,
                             const std::stop_token& stop)
    : archive_(archive), bytes_(bytes) {
  const std::string order = place.root + "byteorder";
  if (archive.contains(order) && archive.read_part(order, 0, 3) == "big") encoding_ = Encoding::kBigEndian;
  for (const std::string_view kind : {"weights", "constants"}) {
    const std::string folder = fmt::format("{}data/{}/", place.root, kind);
    list_raw(folder, fmt::format("{}{}_{}_config.json", folder, place.name, kind));
    list_nested(folder + place.name + ".pt", stop);
  }
  for (const char* old : {"serialized_state_dict.pt", "serialized_constants.pt"}) list_nested(place.root + old, stop);
}

void StoredTensors::list_raw(const std::string& folder, const std::string& list) {
  if (!archive_.contains(list)) return;
  std::string buffer;
  for (auto& [name, payload] :
       parse_payloads(member_bytes(archive_, bytes_, list, kMaxGraphBytes, buffer), printable(list))) {
    payload.member.insert(0, folder);
    // Its formulas would point into the buffer.
    if (payload.meta.fixed_sizes()) raw_.emplace(name, std::move(payload));
  }
}

void StoredTensors::list_nested(const std::string& member, const std::stop_token& stop) {
  if (!archive_.contains(member) || archive_.size_of(member) == 0) return;
  std::string buffer;
  const size_t most = archive_.offset_of(member) ? SIZE_MAX : kMaxCompressedWeightsBytes;
  const std::string_view nested = member_bytes(archive_, bytes_, member, most, buffer);
  try {
    for (weights::ListedTensor& tensor :
         weights::read_torch_save(nested, source_of_member(archive_, member), stop).tensors) {
      std::string identity =
          fmt::format("{} {} {}", fmt::ptr(tensor.ref.source.get()), tensor.ref.offset, to_string(tensor.ref.sizes));
      nested_.emplace(tensor.name, Found{.ref = std::move(tensor.ref),
                                         .identity = std::move(identity),
                                         .problem = tensor.quantization ? "it is quantized" : tensor.warning});
    }
  } catch (const Error& error) {
    fail("{}: {}", printable(member), error.what());
  }
}

StoredTensors::Found StoredTensors::find(const std::string& name, bool needs_source) const {
  if (const auto nested = nested_.find(name); nested != nested_.end()) return nested->second;
  const auto listed = raw_.find(name);
  if (listed == raw_.end()) return {.problem = "the file does not list it"};
  const auto& [member, is_pickled, meta] = listed->second;
  if (is_pickled || !meta.is_strided) return {.problem = "it is no plain tensor"};
  if (!archive_.contains(member)) return {.problem = fmt::format("{} is missing", printable(member))};
  const StorageView view{.type = meta.type,
                         .sizes = *meta.fixed_sizes(),
                         .strides = meta.strides,
                         .offset = meta.offset,
                         .encoding = encoding_};
  const uint64_t size = archive_.size_of(member);
  // A model on the meta device has only shapes.
  if (size == 0 && ranges::count(view.sizes, 0) == 0) return {.problem = "it was exported without values"};
  try {
    return {
        .ref = strided_weight(view, needs_source ? source_of_member(archive_, member) : nullptr, size),
        .identity = fmt::format("{} {} {} {}", member, view.offset, to_string(view.sizes), to_string(view.strides))};
  } catch (const Error& error) {
    return {.problem = error.what()};
  }
}

}  // namespace shapescope::pytorch
