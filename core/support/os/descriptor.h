#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace shapescope {

struct FileStatus {
  enum class Kind : uint8_t { kRegular, kFolder, kOther };
  Kind kind;
  uint64_t size;
  int64_t written_at;  // only to be compared

  bool operator==(const FileStatus&) const = default;
};

// Owns a file descriptor, or the -1 of a call that failed. On Windows it is a handle, which also fits an int.
// Whatever fails sets errno.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  static Descriptor for_reading(const std::string& path);

  int get() const { return number_; }
  std::optional<FileStatus> status() const;
  // Both return false unless every byte went through.
  bool read_all(std::span<char> bytes, uint64_t offset) const;
  bool write_all(std::string_view bytes) const;

 private:
  int number_;
};

}  // namespace shapescope
