#include "core/formats/coreml/message.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "core/support/error.h"
#include "core/support/limits.h"

namespace shapescope::coreml {
namespace {

using Wire = protozero::pbf_wire_type;

bool is_at(const protozero::pbf_reader& reader, Message::Tag tag, Wire wire) {
  return reader.tag() == tag && reader.wire_type() == wire;
}

std::string_view take_bytes(protozero::pbf_reader& reader) {
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

template <typename T>
void append_within_limit(std::vector<T>& list, T item) {
  if (list.size() == kMaxValues) fail("a list in the Core ML model is past the limit of {} entries", kMaxValues);
  list.push_back(item);
}

}  // namespace

template <typename Take>
void Message::scan_fields(Take take) const {
  try {
    protozero::pbf_reader reader(bytes_.data(), bytes_.size());
    while (reader.next()) {
      if (mapping_) mapping_->note_read(reader.data().data());
      if (!take(reader)) reader.skip();
    }
  } catch (const protozero::end_of_buffer_exception&) {
    fail("the Core ML model is cut short or damaged: a field runs past its end");
  } catch (const protozero::exception&) {
    fail("the Core ML model is damaged: it is not valid protobuf");
  }
}

int64_t Message::integer(Tag tag) const {
  int64_t value = 0;
  scan_fields([&](protozero::pbf_reader& reader) {
    if (!is_at(reader, tag, Wire::varint)) return false;
    value = reader.get_int64();
    return true;
  });
  return value;
}

double Message::real(Tag tag) const {
  double value = 0;
  scan_fields([&](protozero::pbf_reader& reader) {
    const bool wide = is_at(reader, tag, Wire::fixed64);
    if (!wide && !is_at(reader, tag, Wire::fixed32)) return false;
    value = wide ? reader.get_double() : reader.get_float();
    return true;
  });
  return value;
}

std::optional<Message> Message::find(Tag tag) const {
  std::optional<Message> found;
  scan_fields([&](protozero::pbf_reader& reader) {
    if (!is_at(reader, tag, Wire::length_delimited)) return false;
    found = Message(take_bytes(reader), mapping_);
    return true;
  });
  return found;
}

std::vector<int64_t> Message::integers(Tag tag) const {
  std::vector<int64_t> list;
  scan_fields([&](protozero::pbf_reader& reader) {
    if (is_at(reader, tag, Wire::varint)) {
      append_within_limit(list, reader.get_int64());
      return true;
    }
    if (!is_at(reader, tag, Wire::length_delimited)) return false;
    for (const int64_t number : reader.get_packed_int64()) append_within_limit(list, number);
    return true;
  });
  return list;
}

std::vector<double> Message::reals(Tag tag) const {
  std::vector<double> list;
  scan_fields([&](protozero::pbf_reader& reader) {
    if (is_at(reader, tag, Wire::fixed32)) {
      append_within_limit<double>(list, reader.get_float());
      return true;
    }
    if (!is_at(reader, tag, Wire::length_delimited)) return false;
    for (const float number : reader.get_packed_float()) append_within_limit<double>(list, number);
    return true;
  });
  return list;
}

size_t Message::real_count(Tag tag) const {
  size_t count = 0;
  scan_fields([&](protozero::pbf_reader& reader) {
    if (is_at(reader, tag, Wire::fixed32)) ++count;
    if (!is_at(reader, tag, Wire::length_delimited)) return false;
    count += take_bytes(reader).size() / sizeof(float);
    return true;
  });
  return count;
}

std::vector<std::string_view> Message::texts(Tag tag) const {
  std::vector<std::string_view> list;
  scan_fields([&](protozero::pbf_reader& reader) {
    if (!is_at(reader, tag, Wire::length_delimited)) return false;
    append_within_limit(list, take_bytes(reader));
    return true;
  });
  return list;
}

std::vector<Message> Message::messages(Tag tag) const {
  std::vector<Message> list;
  for (const std::string_view bytes : texts(tag)) list.emplace_back(bytes, mapping_);
  return list;
}

Message::Tag Message::choice(Tag first) const {
  Tag chosen = 0;
  scan_fields([&](const protozero::pbf_reader& reader) {
    if (reader.tag() >= first && reader.wire_type() == Wire::length_delimited) chosen = reader.tag();
    return false;
  });
  return chosen;
}

std::vector<Message::Entry> Message::entries(Tag tag) const {
  std::vector<Entry> list;
  for (const Message entry : messages(tag)) list.push_back({entry.text(1), entry.message(2)});
  std::ranges::sort(list, {}, &Entry::key);
  return list;
}

}  // namespace shapescope::coreml
