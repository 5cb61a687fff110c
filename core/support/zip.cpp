#include "core/support/zip.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>
#include <utility>

#include "core/support/error.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "core/support/zip_folder.h"

namespace shapescope {
namespace {

bool is_litter(std::string_view path) {
  return ranges::any_of(split(path, '/'), [](std::string_view part) {
    return part.starts_with("._") || is_one_of(part, {"__MACOSX", ".DS_Store", ".ipynb_checkpoints"});
  });
}

// Windows tools write backslashes, and some others start with "./". It is no path of this system: on Windows, the
// tensor "c:0" would name a drive.
std::string normal_member_path(std::string_view path) {
  const std::string forward = replace_all(path, "\\", "/");
  std::vector<std::string> names;
  for (const std::string_view name : split(forward, '/')) {
    if (name == ".." && !names.empty() && names.back() != "..")
      names.pop_back();
    else if (!name.empty() && name != ".")
      names.emplace_back(name);
  }
  return (forward.starts_with('/') ? "/" : "") + join(names, "/") + (forward.ends_with('/') ? "/" : "");
}

std::optional<std::string> member_in_folder(const ZipArchive& archive, const std::string& folder,
                                            const std::string& relative) {
  const std::string inside = normal_member_path(relative);
  if (inside.starts_with("../") || inside.starts_with('/') || !archive.contains(folder + inside)) return std::nullopt;
  return folder + inside;
}

}  // namespace

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06"); }

// What libzip reads from: bytes in memory, or else a source.
struct ZipArchive::Stream {
  std::string_view bytes;
  SharedBytes source;
  uint64_t position = 0;
  std::string failure;  // of the source

  static zip_int64_t answer(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command);
};

zip_int64_t ZipArchive::Stream::answer(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  Stream& stream = *static_cast<Stream*>(state);
  const uint64_t size = stream.source ? stream.source->size() : stream.bytes.size();
  zip_error_t error{.zip_err = ZIP_ER_READ};
  switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_ERROR:
      return zip_error_to_data(&error, data, length);
    case ZIP_SOURCE_TELL:
      return static_cast<zip_int64_t>(stream.position);
    case ZIP_SOURCE_SEEK: {
      const zip_int64_t position = zip_source_seek_compute_offset(stream.position, size, data, length, &error);
      if (position < 0) return -1;
      stream.position = position;
      return 0;
    }
    case ZIP_SOURCE_STAT:
      static_cast<zip_stat_t*>(data)->size = size;
      static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    case ZIP_SOURCE_READ:
      break;
    default:
      return 0;
  }
  const std::span into(static_cast<char*>(data), std::min(length, size - stream.position));
  try {
    if (stream.source) {
      stream.source->read(stream.position, into);
    } else {
      paged_in(stream.bytes.substr(stream.position, into.size())).copy(into.data(), into.size());
    }
  } catch (const std::exception& failure) {
    stream.failure = failure.what();
    return -1;
  }
  stream.position += into.size();
  return std::ssize(into);
}

// The archive once more, for after its bytes are gone. Its members share it, and so its limit.
struct ZipArchive::Reopened {
  SharedBytes source;
  std::mutex mutex;
  std::unique_ptr<ZipArchive> archive;
};

class ZipArchive::UnpackedMember final : public ByteSource {
 public:
  UnpackedMember(std::shared_ptr<Reopened> around, std::string member, uint64_t size, Unpack unpack)
      : around_(std::move(around)), member_(std::move(member)), size_(size), unpack_(unpack) {}

  uint64_t size() const override { return size_; }
  void read(uint64_t offset, std::span<char> into) const override { unpacked()->read(offset, into); }

 private:
  SharedBytes unpacked() const {
    const std::scoped_lock lock(around_->mutex);
    if (bytes_) return bytes_;
    try {
      if (!around_->archive) around_->archive.reset(new ZipArchive(around_->source));
      bytes_ = memory_bytes(around_->archive->read(member_, kMaxUnpackedMemberBytes));
    } catch (const Error& error) {
      bytes_ = unreadable_bytes(error.what());
    }
    return unpack_ == Unpack::kOnce ? bytes_ : std::exchange(bytes_, nullptr);
  }

  std::shared_ptr<Reopened> around_;
  std::string member_;
  uint64_t size_;
  Unpack unpack_;
  mutable SharedBytes bytes_;
};

ZipArchive::ZipArchive(std::string_view bytes, std::stop_token stop, SharedBytes source)
    : stream_(new Stream{.bytes = bytes}), stop_(std::move(stop)) {
  if (source) reopened_.reset(new Reopened{.source = std::move(source)});
  list_members();
}

ZipArchive::ZipArchive(const SharedBytes& source) : stream_(new Stream{.source = source}) { list_members(); }

ZipArchive::~ZipArchive() = default;

std::string ZipArchive::cause_or(const char* of_libzip) const {
  return stream_->failure.empty() ? of_libzip : stream_->failure;
}

void ZipArchive::list_members() {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_function_create(Stream::answer, stream_.get(), &error);
  archive_ = {source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr, zip_discard};
  const std::string cause = cause_or(zip_error_strerror(&error));
  zip_error_fini(&error);
  if (!archive_) {
    zip_source_free(source);
    fail("the zip archive is damaged or cut short ({})", cause);
  }
  const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t index = 0; index < count; ++index) {
    zip_stat_t stated;
    if (zip_stat_index(archive_.get(), index, 0, &stated) != 0) continue;
    std::string path = normal_member_path(stated.name);
    if (path.empty() || path.ends_with('/') || is_litter(path)) continue;
    entries_.try_emplace(std::move(path), Entry{stated.index, stated.size,
                                                stated.comp_method != ZIP_CM_STORE || stated.comp_size != stated.size});
  }
}

std::vector<std::string> ZipArchive::members() const {
  std::vector<std::string> paths;
  paths.reserve(entries_.size());
  for (const auto& entry : entries_) paths.push_back(entry.first);
  return paths;
}

std::optional<std::string> ZipArchive::find_file(const std::string& name) const {
  if (contains(name)) return name;
  const std::string ending = "/" + name;
  for (const auto& entry : entries_) {
    if (entry.first.ends_with(ending)) return entry.first;
  }
  return std::nullopt;
}

const ZipArchive::Entry& ZipArchive::entry_of(const std::string& member) const {
  const auto found = entries_.find(member);
  if (found == entries_.end()) fail("the zip archive has no {}", printable(member));
  return found->second;
}

void ZipArchive::open(const std::string& member) const {
  cursor_ = {{zip_fopen_index(archive_.get(), entry_of(member).index, 0), zip_fclose}, member};
  if (!cursor_.file) fail("cannot unpack {} ({})", printable(member), cause_or(zip_strerror(archive_.get())));
}

void ZipArchive::require_allowance(const std::string& member, uint64_t size) const {
  if (size <= kMaxBytesThroughZip - unpacked_) return;
  fail("reading {} would unpack more than the limit of {}; unpack the archive and open the model inside",
       printable(member), short_bytes(static_cast<double>(kMaxBytesThroughZip)));
}

void ZipArchive::advance(uint64_t size, std::string* kept) const {
  std::array<char, 1 << 14> piece{};
  while (size > 0) {
    if (stop_.stop_requested()) throw Cancelled();
    const zip_int64_t count = zip_fread(cursor_.file.get(), piece.data(), std::min<uint64_t>(piece.size(), size));
    if (count < 0)
      fail("{} is damaged in the zip archive ({})", printable(cursor_.member),
           cause_or(zip_file_strerror(cursor_.file.get())));
    if (count == 0) return;
    require_allowance(cursor_.member, count);
    if (kept != nullptr) kept->append(piece.data(), count);
    unpacked_ += count;
    cursor_.position += count;
    size -= count;
  }
}

std::string ZipArchive::read(const std::string& member, size_t most_bytes) const {
  const uint64_t stated = size_of(member);
  if (stated > most_bytes)
    fail("{} unpacks to more than the limit of {}", printable(member), short_bytes(static_cast<double>(most_bytes)));
  open(member);
  std::string contents;
  contents.reserve(stated + 1);
  // The byte past the end makes libzip check the sum, and shows a size that is false.
  advance(stated + 1, &contents);
  if (contents.size() != stated) fail("{} is damaged in the zip archive (its size is false)", printable(member));
  return contents;
}

std::string ZipArchive::read_part(const std::string& member, uint64_t offset, size_t size) const {
  const Entry& entry = entry_of(member);
  std::string part;
  if (offset >= entry.size) return part;
  if (!cursor_.file || cursor_.member != member || cursor_.position > offset) open(member);
  if (!entry.compressed && offset > cursor_.position &&
      zip_fseek(cursor_.file.get(), static_cast<zip_int64_t>(offset), SEEK_SET) == 0) {
    cursor_.position = offset;
  }
  require_allowance(member, offset - cursor_.position);
  advance(offset - cursor_.position, nullptr);
  advance(std::min<uint64_t>(size, entry.size - offset), &part);
  return part;
}

std::optional<uint64_t> ZipArchive::offset_of(const std::string& member) const {
  if (const Entry& entry = entry_of(member); entry.compressed || entry.size == 0) return std::nullopt;
  // libzip does not tell where a member lies, but goes there for its first byte.
  open(member);
  advance(1, nullptr);
  if (cursor_.position == 0) fail("{} is cut short in the zip archive", printable(member));
  return stream_->position - 1;
}

SharedBytes ZipArchive::bytes_of(const std::string& member, Unpack unpack) const {
  if (!reopened_) return nullptr;
  try {
    const std::optional<uint64_t> offset = offset_of(member);
    if (offset) return part_of_bytes(reopened_->source, *offset, size_of(member));
    return std::make_shared<UnpackedMember>(reopened_, member, size_of(member), unpack);
  } catch (const Error& error) {
    return unreadable_bytes(error.what());
  }
}

SharedBytes ZipFolder::bytes_of(const std::string& relative) const {
  const std::optional<std::string> member = member_in_folder(archive_, folder_, relative);
  return member ? archive_.bytes_of(*member) : nullptr;
}

std::optional<uint64_t> ZipFolder::size_of(const std::string& relative) const {
  const std::optional<std::string> member = member_in_folder(archive_, folder_, relative);
  return member ? std::optional(archive_.size_of(*member)) : std::nullopt;
}

std::optional<std::string> ZipFolder::read_part(const std::string& relative, uint64_t offset, size_t size) const {
  const std::optional<std::string> member = member_in_folder(archive_, folder_, relative);
  if (!member) return std::nullopt;
  std::string part = archive_.read_part(*member, offset, size);
  return part.size() == size ? std::optional(std::move(part)) : std::nullopt;
}

}  // namespace shapescope
