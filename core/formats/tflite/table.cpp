#include "core/formats/tflite/table.h"

namespace shapescope::tflite {

// Subgraphs are read once for each call, so an honest file may be read many times over.
Buffer::Buffer(std::string_view bytes, MappedFile* mapping)
    : bytes_(bytes), mapping_(mapping), allowance_(4 * bytes.size() + (uint64_t{64} << 20)) {}

std::string_view Buffer::bulk(uint64_t start, uint64_t size) const {
  if (start > bytes_.size() || size > bytes_.size() - start) {
    fail("the TFLite file is cut short or damaged: it points past its end, at {} bytes", bytes_.size());
  }
  return paged_in_if_small(bytes_.substr(start, size));
}

void Buffer::count_as_read(uint64_t bytes) {
  if (bytes > allowance_) fail("the TFLite file is damaged: it refers to the same parts of itself over and over");
  allowance_ -= bytes;
}

void Buffer::note_table(uint64_t start) {
  constexpr uint64_t kLeastTableSize = 16;
  count_as_read(kLeastTableSize);
  if (mapping_ != nullptr) mapping_->note_read(bytes_.data() + start);
}

Table::Table(Buffer& buffer, uint64_t start)
    : buffer_(&buffer), start_(start), slots_(start - static_cast<int64_t>(buffer.load<int32_t>(start))) {
  buffer.note_table(start);
}

Table Table::root(Buffer& buffer) { return {buffer, buffer.load<uint32_t>(0)}; }

uint64_t Table::field(int slot) const {
  const uint64_t entry = 4 + 2 * static_cast<uint64_t>(slot);
  if (buffer_ == nullptr || entry + 2 > buffer_->load<uint16_t>(slots_)) return 0;
  const auto offset = buffer_->load<uint16_t>(slots_ + entry);
  return offset == 0 ? 0 : start_ + offset;
}

std::string_view Table::bulk(int slot, size_t width) const {
  if (!has(slot)) return {};
  const uint64_t start = follow(field(slot));
  return buffer_->bulk(start + 4, buffer_->load<uint32_t>(start) * width);
}

std::string_view Table::read(int slot, size_t width) const {
  const std::string_view items = bytes(slot, width);
  if (!items.empty()) buffer_->count_as_read(items.size());
  return items;
}

Table Table::table(int slot) const { return has(slot) ? Table(*buffer_, follow(field(slot))) : Table(); }

std::vector<Table> Table::tables(int slot) const {
  const size_t count = bytes(slot, 4).size() / 4;
  std::vector<Table> items;
  items.reserve(count);
  for (size_t i = 0; i < count; ++i) items.push_back({*buffer_, follow(follow(field(slot)) + 4 + 4 * i)});
  return items;
}

}  // namespace shapescope::tflite
