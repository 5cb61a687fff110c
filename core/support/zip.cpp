#include "core/support/zip.h"

#include <zip.h>

#include <array>

#include "core/support/error.h"
#include "core/support/text.h"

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

}  // namespace

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06"); }

ZipArchive::ZipArchive(std::string_view bytes) : archive_(open_zip(bytes), zip_discard) {}

std::vector<std::string> ZipArchive::members() const {
  std::vector<std::string> names;
  const zip_int64_t count = zip_get_num_entries(archive_.get(), 0);
  for (zip_int64_t index = 0; index < count; ++index) {
    if (const char* name = zip_get_name(archive_.get(), index, 0)) names.emplace_back(name);
  }
  return names;
}

bool ZipArchive::contains(const std::string& member) const {
  return zip_name_locate(archive_.get(), member.c_str(), 0) >= 0;
}

std::optional<std::string> ZipArchive::find_file(const std::string& name) const {
  if (contains(name)) return name;
  for (const std::string& member : members()) {
    if (member.ends_with("/" + name)) return member;
  }
  return std::nullopt;
}

std::string ZipArchive::read(const std::string& member, size_t most_bytes) const {
  if (!contains(member)) fail("the zip archive has no {}", printable(member));
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(zip_fopen(archive_.get(), member.c_str(), 0),
                                                               zip_fclose);
  if (!file) fail("cannot unpack {} ({})", printable(member), zip_strerror(archive_.get()));
  // The size that the archive states may be false, so the limit is held against what comes out.
  std::string contents;
  std::array<char, 1 << 16> piece{};
  while (const zip_int64_t size = zip_fread(file.get(), piece.data(), piece.size())) {
    if (size < 0) fail("{} is damaged in the zip archive ({})", printable(member), zip_file_strerror(file.get()));
    if (contents.size() + size > most_bytes) {
      fail("{} unpacks to more than the limit of {}", printable(member), short_bytes(static_cast<double>(most_bytes)));
    }
    contents.append(piece.data(), size);
  }
  return contents;
}

}  // namespace shapescope
