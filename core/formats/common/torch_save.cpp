#include "core/formats/common/torch_save.h"

#include <cstring>
#include <map>
#include <unordered_set>

#include "core/formats/common/pickled_tensors.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "core/support/zip.h"

namespace shapescope::weights {
namespace {

using pickle::Pickle;
using pickle::Pickled;

constexpr std::string_view kRootPickle = "data.pkl";

// The old style starts with a pickle of this number, framed from protocol 4 on.
bool is_old_torch_save(std::string_view bytes) {
  return pickle::is_pickle(bytes) && mentions(bytes.substr(0, 24), "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19");
}

// Empty if the archive is cut short before it.
std::string_view first_member_name(std::string_view bytes) {
  constexpr size_t kLengthAt = 26;
  constexpr size_t kNameAt = 30;
  if (bytes.size() < kNameAt) return {};
  uint16_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], sizeof length);
  return bytes.substr(kNameAt, length);
}

// The members lie in one folder, which was named for the file when it was saved.
std::optional<std::string> torch_save_folder(const ZipArchive& archive) {
  const std::optional<std::string> member = archive.find_file(std::string(kRootPickle));
  if (!member || ranges::count(*member, '/') > 1) return std::nullopt;
  const std::string folder = member->substr(0, member->size() - kRootPickle.size());
  const bool has_version = archive.contains(folder + "version") || archive.contains(folder + ".data/version");
  return has_version ? std::optional(folder) : std::nullopt;
}

class ZippedSave {
 public:
  ZippedSave(std::string_view bytes, const SharedBytes& source, const std::stop_token& stop)
      : bytes_(bytes), has_source_(source != nullptr), archive_(bytes, stop, source), stop_(stop) {
    const std::optional<std::string> folder = torch_save_folder(archive_);
    if (!folder) fail("the PyTorch archive lacks its data.pkl or its version");
    folder_ = *folder;
    if (archive_.contains(folder_ + "byteorder") && archive_.read_part(folder_ + "byteorder", 0, 8) == "big")
      encoding_ = Encoding::kBigEndian;
  }

  SavedObject read() {
    SavedObject saved;
    read_pickle("data", "", saved);
    // A traced or frozen model keeps tensors here too.
    if (archive_.contains(folder_ + "constants.pkl")) read_pickle("constants", "CONSTANTS", saved);
    return saved;
  }

 private:
  void read_pickle(const std::string& stem, const std::string& prefix, SavedObject& saved) {
    const std::string member = folder_ + stem + ".pkl";
    const std::optional<uint64_t> offset = archive_.offset_of(member);
    const std::string unpacked = offset ? "" : archive_.read(member, kMaxZippedPickleBytes);
    const PickledData data{.bytes = offset ? paged_in(bytes_.substr(*offset, archive_.size_of(member))) : unpacked,
                           .source = archive_.bytes_of(member),
                           .storage = [&](std::string_view key) { return storage(stem, key); }};
    const Pickle contents(data.bytes, stop_);
    list_pickled_contents(contents.root(), prefix, data, saved, stop_);
  }

  // Tensors that share a storage get the same source.
  Storage storage(const std::string& stem, std::string_view key) {
    constexpr size_t kLongestKey = 200;
    const auto [entry, is_new] =
        storages_.try_emplace(fmt::format("{}{}/{}", folder_, stem, key.substr(0, kLongestKey)));
    if (is_new) {
      entry->second = {.source = has_source_ ? archive_.bytes_of(entry->first) : nullptr,
                       .bytes = archive_.size_of(entry->first),
                       .encoding = encoding_};
    }
    return entry->second;
  }

  std::string_view bytes_;
  bool has_source_;
  ZipArchive archive_;
  const std::stop_token& stop_;
  std::string folder_;
  Encoding encoding_ = Encoding::kLittleEndian;
  std::map<std::string, Storage> storages_;
};

// Five pickles: a magic number, a version, the sizes of C's types, the object, and the keys of its storages. Then
// each storage in that order, as its count of elements in 8 bytes and the elements.
struct OldSave {
  OldSave(std::string_view bytes, const SharedBytes& source, const std::stop_token& stop)
      : start(object_start(bytes, stop)), contents(bytes.substr(start), stop) {
    for (const Pickled& object : contents.objects()) {
      if (object.kind != Pickled::Kind::kPersistent || storage_type(object) == ElementType::kUnknown) continue;
      storages.try_emplace(object.argument(2)->text, Storage{.type = storage_type(object)});
    }
    size_t at = start + contents.size();
    const Pickle keys(bytes.substr(at), stop);
    at += keys.size();
    for (const Pickled* key : keys.root().items) {
      const auto found = storages.find(key->text);
      if (found == storages.end()) fail("the checkpoint has a storage of a type that is not known");
      Storage& storage = found->second;
      const uint64_t width = std::max(bits_of(storage.type) / 8, 1);
      uint64_t count = 0;
      at += bytes.copy(reinterpret_cast<char*>(&count), sizeof count, at);
      if (count > (bytes.size() - at) / width) fail("the checkpoint is cut short in its tensors");
      storage.bytes = count * width;
      if (source) storage.source = part_of_bytes(source, at, storage.bytes);
      at += storage.bytes;
    }
  }

  static size_t object_start(std::string_view bytes, const std::stop_token& stop) {
    size_t at = 0;
    for (int i = 0; i < 3; ++i) at += Pickle(bytes.substr(at), stop).size();
    return at;
  }

  size_t start;
  Pickle contents;
  std::map<std::string_view, Storage> storages;
};

SavedObject read_pickles(std::string_view bytes, const SharedBytes& source, const std::stop_token& stop) {
  SavedObject saved;
  PickledData data{.bytes = bytes, .source = source};
  if (!is_old_torch_save(bytes)) {
    data.storage = [](std::string_view) -> Storage { fail("its values were saved outside this pickle"); };
    list_pickled_contents(Pickle(bytes, stop).root(), "", data, saved, stop);
    return saved;
  }
  const OldSave old(bytes, source, stop);
  data.storage = [&](std::string_view key) {
    if (!old.storages.contains(key)) fail("the file lacks its storage");
    return old.storages.at(key);
  };
  list_pickled_contents(old.contents.root(), "", data, saved, stop);
  return saved;
}

// The keys "a.b" and "a" then "b" give one name.
void make_names_unique(std::vector<ListedTensor>& tensors) {
  std::unordered_set<std::string> names;
  for (size_t i = 0; i < tensors.size(); ++i) {
    while (!names.insert(tensors[i].name).second) tensors[i].name += fmt::format("#{}", i);
  }
}

}  // namespace

Storage read_lone_storage(std::string_view bytes, const SharedBytes& source) {
  const OldSave old(paged_in(bytes), source, {});
  if (old.storages.size() != 1) fail("it has no storage");
  return old.storages.begin()->second;
}

bool is_torch_save(std::string_view bytes) {
  if (!is_zip(bytes)) return is_old_torch_save(bytes);
  // torch.save starts with the pickle, and TorchScript with its first tensor.
  const std::string_view first = first_member_name(bytes);
  const std::string_view inside = first.substr(first.find('/') + 1);
  const bool starts_so = first != inside && (inside == kRootPickle || inside == "data/0");
  if (!starts_so && !mentions(bytes.substr(bytes.size() - std::min<size_t>(bytes.size(), 1 << 20)), kRootPickle))
    return false;
  try {
    return torch_save_folder(ZipArchive(bytes)).has_value();
  } catch (const Error&) {
    return starts_so;
  }
}

SavedObject read_torch_save(std::string_view bytes, const SharedBytes& source, const std::stop_token& stop) {
  SavedObject saved =
      is_zip(bytes) ? ZippedSave(bytes, source, stop).read() : read_pickles(paged_in(bytes), source, stop);
  make_names_unique(saved.tensors);
  return saved;
}

}  // namespace shapescope::weights
