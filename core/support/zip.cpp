#include "core/support/zip.h"

#include <zip.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <utility>

#include "core/support/error.h"
#include "core/support/text.h"
#include "core/support/zip_folder.h"

namespace shapescope {
namespace {

zip_t* open_zip(std::string_view bytes) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  zip_t* archive = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr;
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive == nullptr) {
    zip_source_free(source);
    fail("the zip archive is damaged or cut short ({})", cause);
  }
  return archive;
}

bool is_litter(std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [](std::string_view part) {
    return part.starts_with("._") || is_one_of(part, {"__MACOSX", ".DS_Store", ".ipynb_checkpoints"});
  });
}

// Windows tools write backslashes, and some others start with "./".
std::string normal_member_path(std::string_view path) {
  return std::filesystem::path(replace_all(path, "\\", "/")).lexically_normal().generic_string();
}

std::optional<std::string> member_in_folder(const ZipArchive& archive, const std::string& folder,
                                            const std::string& relative) {
  const std::string inside = normal_member_path(relative);
  if (inside.starts_with("../") || inside.starts_with('/') || !archive.contains(folder + inside)) return std::nullopt;
  return folder + inside;
}

}  // namespace

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06"); }

ZipArchive::ZipArchive(std::string_view bytes, std::stop_token stop)
    : archive_(open_zip(bytes), zip_discard), stop_(std::move(stop)) {
  const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t index = 0; index < count; ++index) {
    zip_stat_t stated;
    if (zip_stat_index(archive_.get(), index, 0, &stated) != 0) continue;
    std::string path = normal_member_path(stated.name);
    if (path.empty() || path.ends_with('/') || is_litter(path)) continue;
    entries_.try_emplace(std::move(path), Entry{stated.index, stated.size, stated.comp_method != ZIP_CM_STORE});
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
  if (!cursor_.file) fail("cannot unpack {} ({})", printable(member), zip_strerror(archive_.get()));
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
      fail("{} is damaged in the zip archive ({})", printable(cursor_.member), zip_file_strerror(cursor_.file.get()));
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
