#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/support/os/file.h"

namespace shapescope::coreml {

// A protobuf message, read in place so that weights are stepped over and never copied. Each call scans the fields.
// A field that is absent, or of another wire type, has its default. Broken bytes throw Error.
class Message {
 public:
  using Tag = uint32_t;

  Message() = default;
  explicit Message(std::string_view bytes, MappedFile* mapping = nullptr) : bytes_(bytes), mapping_(mapping) {}

  std::string_view bytes() const { return bytes_; }

  int64_t integer(Tag tag) const;
  double real(Tag tag) const;
  std::string_view text(Tag tag) const { return message(tag).bytes(); }
  Message message(Tag tag) const { return find(tag).value_or(Message()); }
  std::optional<Message> find(Tag tag) const;
  bool has(Tag tag) const { return find(tag).has_value(); }

  // Packed or not.
  std::vector<int64_t> integers(Tag tag) const;
  std::vector<double> reals(Tag tag) const;
  size_t real_count(Tag tag) const;
  std::vector<std::string_view> texts(Tag tag) const;
  std::vector<Message> messages(Tag tag) const;

  // Which member of a oneof is set, for one whose members are the messages from `first` on; 0 if none is.
  Tag choice(Tag first = 1) const;

  // The entries of a map with text keys and message values, sorted by key.
  struct Entry;
  std::vector<Entry> entries(Tag tag) const;

 private:
  // `take` consumes the field and returns true, or leaves it alone.
  template <typename Take>
  void scan_fields(Take take) const;

  std::string_view bytes_;
  MappedFile* mapping_ = nullptr;
};

struct Message::Entry {
  std::string_view key;
  Message value;
};

}  // namespace shapescope::coreml
