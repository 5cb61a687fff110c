#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <string_view>
#include <vector>

#include "core/support/os/file.h"
#include "core/support/os/paging.h"

// Protobuf, read in place so that weights are stepped over and never copied. Broken bytes throw protozero's
// exceptions, which a reader puts in its own words. A mapping is told what was read, so that it can give pages back.
namespace shapescope::protobuf {

using Tag = uint32_t;
using Wire = protozero::pbf_wire_type;

// A tag and a wire type as one number, to switch on.
constexpr uint32_t bytes_field(Tag tag) { return protozero::tag_and_type(tag, Wire::length_delimited); }
constexpr uint32_t integer_field(Tag tag) { return protozero::tag_and_type(tag, Wire::varint); }
constexpr uint32_t float_field(Tag tag) { return protozero::tag_and_type(tag, Wire::fixed32); }

// One pass over a message's fields. A field's value can be taken once, and is skipped if it is not.
class FieldCursor {
 public:
  explicit FieldCursor(std::string_view bytes, MappedFile* mapping = nullptr)
      : reader_(bytes.data(), bytes.size()), mapping_(mapping) {}

  bool next() {
    if (unread_) reader_.skip();
    page_in({place(), std::min(reader_.length(), kLongestHead)});
    unread_ = reader_.next();
    if (mapping_ != nullptr && unread_) mapping_->note_read(place());
    return unread_;
  }
  bool next(Tag wanted) {
    while (next()) {
      if (tag() == wanted) return true;
    }
    return false;
  }

  Tag tag() const { return reader_.tag(); }
  uint32_t key() const { return reader_.tag_and_type(); }
  bool is(Wire wire) const { return reader_.wire_type() == wire; }
  const char* place() const { return reader_.data().data(); }

  // These need a field of their wire type.
  int64_t integer() { return take().get_int64(); }
  double real() { return is(Wire::fixed64) ? take().get_double() : take().get_float(); }
  std::string_view bytes() { return paged_in(take_view()); }
  // For weights, or a message that may hold some. Look at a long one only through another cursor.
  std::string_view bulk() { return paged_in_if_small(take_view()); }

  // The value as it is stored, whatever its wire type.
  std::string_view encoded();
  // Repeated numbers, packed or not. These throw Error if the list would grow past `most`.
  void append_integers(std::vector<int64_t>& list, size_t most = SIZE_MAX);
  void append_reals(std::vector<double>& list, bool doubles = false, size_t most = SIZE_MAX);

 private:
  static constexpr size_t kLongestHead = 20;  // a key, and a number or a length

  std::string_view take_view() {
    const protozero::data_view view = take().get_view();
    return {view.data(), view.size()};
  }
  // Packed numbers are read straight from the reader.
  void page_in_value() const { FieldCursor(*this).bytes(); }
  protozero::pbf_reader& take() {
    unread_ = false;
    return reader_;
  }

  protozero::pbf_reader reader_;
  MappedFile* mapping_;
  bool unread_ = false;
};

// Finds fields by their tags; each call is a pass. A field that is absent, or of another wire type, has its default.
// A list of more than kMaxValues entries throws Error.
class Message {
 public:
  using Tag = protobuf::Tag;

  Message() = default;
  explicit Message(std::string_view bytes, MappedFile* mapping = nullptr) : bytes_(bytes), mapping_(mapping) {}

  std::string_view bytes() const { return paged_in(bytes_); }
  // As FieldCursor::bulk().
  std::string_view bulk() const { return bytes_; }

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
  FieldCursor fields() const { return FieldCursor(bytes_, mapping_); }

  std::string_view bytes_;
  MappedFile* mapping_ = nullptr;
};

struct Message::Entry {
  std::string_view key;
  Message value;
};

}  // namespace shapescope::protobuf
