#include "core/support/os/folders.h"

#include "core/support/os/file.h"
#include "core/support/os/windows/api.h"

namespace shapescope {
namespace {

std::optional<std::string> folder_in_variable(const wchar_t* name) {
  const wchar_t* value = _wgetenv(name);
  return value != nullptr && value[0] != 0 ? std::optional(from_utf16(value)) : std::nullopt;
}

// A file that only one process can have open, and that goes when it is closed.
Descriptor lock_file_in(const std::string& folder) {
  constexpr int kTries = 200;
  constexpr DWORD kPauseMilliseconds = 10;
  const std::wstring path = windows_path(folder + "/.lock");
  for (int tries = 1;; ++tries) {
    HANDLE file = CreateFileW(path.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    if (file != INVALID_HANDLE_VALUE || GetLastError() == ERROR_PATH_NOT_FOUND || tries == kTries)
      return owned_handle(file);
    Sleep(kPauseMilliseconds);
  }
}

}  // namespace

std::optional<std::string> home_folder() { return folder_in_variable(L"USERPROFILE"); }

std::optional<std::string> settings_folder() { return folder_in_variable(L"APPDATA"); }

std::vector<std::string> font_folders() {
  std::vector<std::string> folders{folder_in_variable(L"WINDIR").value_or("C:/Windows") + "/Fonts"};
  if (const auto own = folder_in_variable(L"LOCALAPPDATA")) folders.push_back(*own + "/Microsoft/Windows/Fonts");
  return folders;
}

std::string beside_program(const std::string& name) { return folder_of(program_path()) + "/" + name; }

FolderLock::FolderLock(const std::string& folder) : held_(lock_file_in(folder)) {}

}  // namespace shapescope
