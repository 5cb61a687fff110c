#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "core/support/os/file.h"
#include "core/support/os/paging.h"
#include "core/tensor/tensor.h"

namespace shapescope::tflite {

// A FlatBuffer that may be damaged. Every read is checked, and throws Error.
class Buffer {
 public:
  explicit Buffer(std::string_view bytes, MappedFile* mapping = nullptr);

  std::string_view part(uint64_t start, uint64_t size) const { return paged_in(bulk(start, size)); }
  // For weights, of which only a few bytes may be looked at.
  std::string_view bulk(uint64_t start, uint64_t size) const;

  template <typename T>
  T load(uint64_t start) const {
    T value;
    const std::string_view bytes = part(start, sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  // Tables may share one long list, so a small file could otherwise take hours to read.
  void count_as_read(uint64_t bytes);
  // Tables lie between the weights, whose pages should not stay in memory.
  void note_table(uint64_t start);

 private:
  std::string_view bytes_;
  MappedFile* mapping_;
  uint64_t allowance_;
};

// One table, whose fields go by their slot numbers. A table that is left out has only defaults.
class Table {
 public:
  Table() = default;
  static Table root(Buffer& buffer);

  explicit operator bool() const { return buffer_ != nullptr; }
  bool has(int slot) const { return field(slot) != 0; }

  template <typename T>
  T number(int slot, T otherwise = 0) const {
    const uint64_t start = field(slot);
    return start == 0 ? otherwise : buffer_->load<T>(start);
  }

  // The bytes of a list whose items have this width.
  std::string_view bytes(int slot, size_t width = 1) const { return paged_in(bulk(slot, width)); }
  std::string_view bulk(int slot, size_t width = 1) const;
  std::string text(int slot) const { return std::string(read(slot, 1)); }

  template <typename T, typename Result = int64_t>
  std::vector<Result> list(int slot) const {
    const std::string_view items = read(slot, sizeof(T));
    std::vector<Result> values(items.size() / sizeof(T));
    for (size_t i = 0; i < values.size(); ++i) values[i] = Buffer(items).load<T>(i * sizeof(T));
    return values;
  }

  Table table(int slot) const;
  std::vector<Table> tables(int slot) const;

 private:
  Table(Buffer& buffer, uint64_t start);

  // Where the field lies, or 0 if it is left out.
  uint64_t field(int slot) const;
  uint64_t follow(uint64_t offset) const { return offset + buffer_->load<uint32_t>(offset); }
  std::string_view read(int slot, size_t width) const;

  Buffer* buffer_ = nullptr;
  uint64_t start_ = 0;
  uint64_t slots_ = 0;
};

}  // namespace shapescope::tflite
