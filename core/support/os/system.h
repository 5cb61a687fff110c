#pragma once

#include <cstdint>

namespace shapescope {

enum class System : uint8_t { kLinux, kMacos, kWindows, kBrowser };

// What this build is for.
inline constexpr System kSystem =
#if defined(__EMSCRIPTEN__)
    System::kBrowser;
#elif defined(_WIN32)
    System::kWindows;
#elif defined(__APPLE__)
    System::kMacos;
#else
    System::kLinux;
#endif

// Ends a sentence on something too large.
inline constexpr const char* kPastAddressSpace =
    kSystem == System::kBrowser
        ? "more than a page's 4 GB of memory can hold beside what is open; the desktop program has no such limit"
        : "more than this process has memory for";

}  // namespace shapescope
