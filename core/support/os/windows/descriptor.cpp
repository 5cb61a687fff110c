#include "core/support/os/descriptor.h"

#include <algorithm>
#include <cerrno>

#include "core/support/os/windows/api.h"

namespace shapescope {
namespace {

DWORD piece_of(size_t bytes) { return static_cast<DWORD>(std::min(bytes, size_t{64} << 20)); }

uint64_t joined_halves(DWORD high, DWORD low) { return uint64_t{high} << 32 | low; }

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) CloseHandle(handle_of(*this));
}

Descriptor Descriptor::for_reading(const std::string& path) {
  // An exporter must be free to replace the file. The last flag lets a folder be opened.
  return owned_handle(CreateFileW(windows_path(path).c_str(), GENERIC_READ,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                                  FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

std::optional<FileStatus> Descriptor::status() const {
  using enum FileStatus::Kind;
  if (GetFileType(handle_of(*this)) != FILE_TYPE_DISK) return FileStatus{.kind = kOther};
  BY_HANDLE_FILE_INFORMATION own{};
  if (GetFileInformationByHandle(handle_of(*this), &own) == 0) {
    note_windows_error();
    return std::nullopt;
  }
  const uint64_t written = joined_halves(own.ftLastWriteTime.dwHighDateTime, own.ftLastWriteTime.dwLowDateTime);
  return FileStatus{.kind = (own.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? kFolder : kRegular,
                    .size = joined_halves(own.nFileSizeHigh, own.nFileSizeLow),
                    .written_at = static_cast<int64_t>(written)};
}

bool Descriptor::read_all(std::span<char> bytes, uint64_t offset) const {
  while (!bytes.empty()) {
    OVERLAPPED place{};
    place.Offset = static_cast<DWORD>(offset);
    place.OffsetHigh = static_cast<DWORD>(offset >> 32);
    DWORD count = 0;
    if (ReadFile(handle_of(*this), bytes.data(), piece_of(bytes.size()), &count, &place) == 0)
      return note_windows_error();
    if (count == 0) errno = ENODATA;
    if (count == 0) return false;
    bytes = bytes.subspan(count);
    offset += count;
  }
  return true;
}

bool Descriptor::write_all(std::string_view bytes) const {
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    if (WriteFile(handle_of(*this), bytes.data(), piece_of(bytes.size()), &written, nullptr) == 0)
      return note_windows_error();
  }
  return true;
}

}  // namespace shapescope
