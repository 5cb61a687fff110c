#include <cerrno>
#include <cstring>

#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/os/windows/api.h"

namespace shapescope {
namespace {

[[noreturn]] void fail_to_write(const std::string& path, int cause) {
  fail("cannot write {}: {}", path, std::strerror(cause));
}

// NUL, CON and the like exist in every folder.
bool is_device(const std::string& path) {
  std::wstring whole(MAX_PATH, L'\0');
  GetFullPathNameW(to_utf16(path).c_str(), MAX_PATH, whole.data(), nullptr);
  return whole.starts_with(LR"(\\.\)");
}

bool delete_on_closing(const Descriptor& file, bool deletes) {
  FILE_DISPOSITION_INFO disposition{static_cast<BOOLEAN>(deletes)};
  return SetFileInformationByHandle(handle_of(file), FileDispositionInfo, &disposition, sizeof disposition) != 0;
}

bool write_draft(const std::wstring& draft, std::string_view bytes) {
  const Descriptor file =
      owned_handle(CreateFileW(draft.c_str(), GENERIC_WRITE | DELETE, 0, nullptr, CREATE_NEW, 0, nullptr));
  if (file.get() < 0) return false;
  // Until it is whole, it goes with the process, however that ends.
  const bool is_marked = delete_on_closing(file, true);
  if (!file.write_all(bytes)) return false;
  return (FlushFileBuffers(handle_of(file)) != 0 && (!is_marked || delete_on_closing(file, false))) ||
         note_windows_error();
}

}  // namespace

void check_writable(const std::string& path) {
  if (is_device(path)) return;
  const DWORD attributes = GetFileAttributesW(windows_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) {
    if (GetLastError() == ERROR_FILE_NOT_FOUND) return;
    note_windows_error();
    fail_to_write(path, errno);
  }
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) fail("cannot write {}: it is a folder", path);
  if ((attributes & FILE_ATTRIBUTE_READONLY) != 0) fail("cannot write {}: it is read-only", path);
}

void write_file(const std::string& path, std::string_view bytes) {
  check_writable(path);
  if (is_device(path)) {
    const Descriptor device = owned_handle(
        CreateFileW(to_utf16(path).c_str(), GENERIC_WRITE, FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr));
    if (device.get() < 0 || !device.write_all(bytes)) fail_to_write(path, errno);
    return;
  }
  const std::string target = link_target(path);
  const std::wstring draft = windows_path(draft_path_in(folder_of(target)));
  const bool drafted = write_draft(draft, bytes);
  if (drafted && MoveFileExW(draft.c_str(), windows_path(target).c_str(), MOVEFILE_REPLACE_EXISTING) != 0) return;
  if (drafted) note_windows_error();
  const int cause = errno;
  DeleteFileW(draft.c_str());
  if (drafted && cause == EACCES) fail("cannot write {}: another program has it open, or it is protected", path);
  fail_to_write(path, cause);
}

}  // namespace shapescope
