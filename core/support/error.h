#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace shapescope {

// Bad input or usage. The message is for the user and names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Thrown by long work whose std::stop_token was triggered.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace shapescope
