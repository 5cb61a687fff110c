#include "core/formats/common/protobuf.h"

#include <algorithm>

#include "core/support/error.h"
#include "core/support/limits.h"
#include "core/support/ranges.h"

namespace shapescope::protobuf {
namespace {

template <typename T>
void append_within(size_t most, std::vector<T>& list, T item) {
  if (list.size() == most) fail("a list in the model is past the limit of {} entries", most);
  list.push_back(item);
}

}  // namespace

std::string_view FieldCursor::encoded() {
  const char* start = place();
  take().skip();
  return paged_in({start, place()});
}

void FieldCursor::append_integers(std::vector<int64_t>& list, size_t most) {
  if (is(Wire::varint)) append_within(most, list, integer());
  if (!is(Wire::length_delimited)) return;
  page_in_value();
  for (const int64_t number : take().get_packed_int64()) append_within(most, list, number);
}

void FieldCursor::append_reals(std::vector<double>& list, bool doubles, size_t most) {
  if (is(Wire::fixed32) || is(Wire::fixed64)) append_within(most, list, real());
  if (!is(Wire::length_delimited)) return;
  page_in_value();
  const auto append = [&](const auto& packed) {
    for (const double number : packed) append_within(most, list, number);
  };
  doubles ? append(take().get_packed_double()) : append(take().get_packed_float());
}

int64_t Message::integer(Tag tag) const {
  int64_t value = 0;
  for (FieldCursor field = fields(); field.next(tag);) {
    if (field.is(Wire::varint)) value = field.integer();
  }
  return value;
}

double Message::real(Tag tag) const {
  double value = 0;
  for (FieldCursor field = fields(); field.next(tag);) {
    if (field.is(Wire::fixed32) || field.is(Wire::fixed64)) value = field.real();
  }
  return value;
}

std::optional<Message> Message::find(Tag tag) const {
  std::optional<Message> found;
  for (FieldCursor field = fields(); field.next(tag);) {
    if (field.is(Wire::length_delimited)) found = Message(field.bulk(), mapping_);
  }
  return found;
}

std::vector<int64_t> Message::integers(Tag tag) const {
  std::vector<int64_t> list;
  for (FieldCursor field = fields(); field.next(tag);) field.append_integers(list, kMaxValues);
  return list;
}

std::vector<double> Message::reals(Tag tag) const {
  std::vector<double> list;
  for (FieldCursor field = fields(); field.next(tag);) field.append_reals(list, /*doubles=*/false, kMaxValues);
  return list;
}

size_t Message::real_count(Tag tag) const {
  size_t count = 0;
  for (FieldCursor field = fields(); field.next(tag);) {
    if (field.is(Wire::fixed32)) ++count;
    if (field.is(Wire::length_delimited)) count += field.bulk().size() / sizeof(float);
  }
  return count;
}

std::vector<std::string_view> Message::texts(Tag tag) const {
  std::vector<std::string_view> list;
  for (FieldCursor field = fields(); field.next(tag);) {
    if (field.is(Wire::length_delimited)) append_within(kMaxValues, list, field.bytes());
  }
  return list;
}

std::vector<Message> Message::messages(Tag tag) const {
  std::vector<Message> list;
  for (FieldCursor field = fields(); field.next(tag);) {
    if (field.is(Wire::length_delimited)) append_within(kMaxValues, list, Message(field.bulk(), mapping_));
  }
  return list;
}

Tag Message::choice(Tag first) const {
  Tag chosen = 0;
  for (FieldCursor field = fields(); field.next();) {
    if (field.tag() >= first && field.is(Wire::length_delimited)) chosen = field.tag();
  }
  return chosen;
}

std::vector<Message::Entry> Message::entries(Tag tag) const {
  std::vector<Entry> list;
  for (const Message entry : messages(tag)) list.push_back({entry.text(1), entry.message(2)});
  ranges::sort(list, {}, &Entry::key);
  return list;
}

}  // namespace shapescope::protobuf
