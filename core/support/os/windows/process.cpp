#include "core/support/os/process.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "core/support/os/windows/api.h"
// After <windows.h>.
#include <shellapi.h>

namespace shapescope {
namespace {

// A console takes UTF-16. Files and pipes get UTF-8, with its line ends as they are.
class StandardStream final : public std::streambuf {
 public:
  // Opens the console if the program was given nothing in its place.
  explicit StandardStream(DWORD which) : handle_(GetStdHandle(which)) {
    if (GetFileType(handle_) == FILE_TYPE_UNKNOWN) {
      handle_ = CreateFileW(L"CONOUT$", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                            OPEN_EXISTING, 0, nullptr);
      SetStdHandle(which, handle_);
    }
    DWORD mode = 0;
    is_console_ = GetConsoleMode(handle_, &mode) != 0;
  }

  // What had nowhere to go.
  const std::string& unsent() const { return waiting_; }

 private:
  int_type overflow(int_type letter) override {
    const char own = traits_type::to_char_type(letter);
    return xsputn(&own, 1) == 1 ? letter : traits_type::eof();
  }

  std::streamsize xsputn(const char* text, std::streamsize count) override {
    constexpr size_t kMostWaiting = 1 << 14;
    waiting_.append(text, count);
    // Only whole lines go, so that no letter is cut in two.
    const bool is_due = waiting_.ends_with('\n') && (is_console_ || waiting_.size() > kMostWaiting);
    return !is_due || sync() == 0 ? count : 0;
  }

  int sync() override {
    if (handle_ == INVALID_HANDLE_VALUE) return 0;
    const bool sent = is_console_ ? send(to_utf16(waiting_), WriteConsoleW) : send(waiting_, WriteFile);
    // Whoever read the pipe has had enough, as `head` may. Elsewhere, a signal ends the program as quietly.
    if (!sent && (GetLastError() == ERROR_NO_DATA || GetLastError() == ERROR_BROKEN_PIPE)) std::_Exit(EXIT_FAILURE);
    waiting_.clear();
    return sent ? 0 : -1;
  }

  template <typename Text, typename Write>
  bool send(const Text& text, Write write) const {
    constexpr size_t kMostAtOnce = 1 << 20;
    DWORD written = 0;
    for (size_t done = 0; done < text.size(); done += written) {
      if (write(handle_, &text[done], std::min(text.size() - done, kMostAtOnce), &written, nullptr) == 0) return false;
    }
    return true;
  }

  HANDLE handle_;
  bool is_console_ = false;
  std::string waiting_;
};

void connect_standard_streams() {
  // The program has no console of its own, so that none stands behind its window.
  AttachConsole(ATTACH_PARENT_PROCESS);
  // The C++ runtime flushes the streams after every static object is gone.
  static auto* const output = new StandardStream(STD_OUTPUT_HANDLE);
  static auto* const errors = new StandardStream(STD_ERROR_HANDLE);
  std::cout.rdbuf(output);
  std::cerr.rdbuf(errors);
  std::atexit([] {
    if (!errors->unsent().empty())
      MessageBoxW(nullptr, to_utf16(errors->unsent()).c_str(), L"shapescope", MB_ICONERROR);
  });
}

}  // namespace

void* load_function(const char* library, const char* name) {
  HMODULE module = LoadLibraryExW(to_utf16(library).c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

void run_on_large_stack(const std::function<void()>& work) {
  const auto start = [](void* given) -> DWORD {
    (*static_cast<const std::function<void()>*>(given))();
    return 0;
  };
  const Descriptor thread =
      owned_handle(CreateThread(nullptr, size_t{8} << 20, start, const_cast<std::function<void()>*>(&work),
                                STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr));
  if (thread.get() < 0) return work();
  WaitForSingleObject(handle_of(thread), INFINITE);
}

// main() gets its words in the ANSI code page, which lacks most letters.
std::vector<std::string> start_process(int count, char** /*words*/) {
  connect_standard_streams();
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int index = 1; index < count; ++index) words.push_back(from_utf16(wide[index]));
  LocalFree(static_cast<void*>(wide));
  return words;
}

}  // namespace shapescope
