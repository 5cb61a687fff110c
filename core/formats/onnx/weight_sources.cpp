#include "core/formats/onnx/weight_sources.h"

#include <cmath>
#include <cstring>
#include <protozero/exception.hpp>

#include "core/formats/common/protobuf.h"
#include "core/formats/onnx/stored.h"
#include "core/support/error.h"

namespace shapescope::onnx {
namespace {

// The field of TensorProto that lists elements of this type.
protobuf::Tag list_field_of(ElementType type) {
  if (type == ElementType::kFloat32) return 4;
  if (type == ElementType::kInt64) return 7;
  if (type == ElementType::kFloat64) return 10;
  return type == ElementType::kUint32 || type == ElementType::kUint64 ? 11 : 5;
}

void copy_range(std::string_view all, uint64_t offset, std::span<char> into) {
  if (offset > all.size() || into.size() > all.size() - offset) fail("a stored tensor has too few elements");
  all.copy(into.data(), into.size(), offset);
}

// A tensor's list of numbers, as raw_data would hold them.
class ListedBytes final : public ByteSource {
 public:
  ListedBytes(SharedBytes file, uint64_t offset, size_t length, ElementType type, uint64_t size)
      : file_(std::move(file)), offset_(offset), length_(length), type_(type), size_(size) {}

  uint64_t size() const override { return size_; }

  void read(uint64_t offset, std::span<char> into) const override {
    std::string message(length_, '\0');
    file_->read(offset_, message);
    std::string bytes;
    try {
      bytes = packed(message);
    } catch (const protozero::exception&) {
      fail("a stored tensor is damaged");
    }
    if (bytes.size() != size_) fail("a stored tensor lists another number of elements than its sizes say");
    copy_range(bytes, offset, into);
  }

 private:
  std::string packed(std::string_view message) const {
    std::string bytes;
    const bool is_real = type_ == ElementType::kFloat32 || type_ == ElementType::kFloat64;
    // An entry holds a whole byte of 2-bit or 4-bit elements, but only one of 6 bits.
    const int bits = bits_of(type_) == 6 ? 6 : std::max(bits_of(type_), 8);
    uint32_t pending = 0;
    int pending_bits = 0;
    Integers words;
    for (protobuf::FieldCursor field(message); field.next(list_field_of(type_));) {
      if (is_real) {
        bytes += field.is(protobuf::Wire::length_delimited) ? field.bytes() : field.encoded();
      } else {
        field.append_integers(words);
      }
    }
    for (const int64_t& word : words) {
      if (bits >= 8) {
        bytes.append(reinterpret_cast<const char*>(&word), bits / 8);
        continue;
      }
      pending |= static_cast<uint32_t>(word & 63) << pending_bits;
      for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8, pending >>= 8)
        bytes += static_cast<char>(pending);
    }
    if (pending_bits > 0) bytes += static_cast<char>(pending);
    return bytes;
  }

  SharedBytes file_;
  uint64_t offset_;
  size_t length_;
  ElementType type_;
  uint64_t size_;
};

// The dense tensor, as an Array holds it.
class SparseBytes final : public ByteSource {
 public:
  SparseBytes(WeightRef values, WeightRef indices, Integers sizes)
      : values_(std::move(values)), indices_(std::move(indices)), sizes_(std::move(sizes)) {}

  uint64_t size() const override {
    return static_cast<uint64_t>(count_of(sizes_)) * (carrier_of(values_.type) == Carrier::kFloat ? 4 : 8);
  }

  void read(uint64_t offset, std::span<char> into) const override {
    const Array values = read_weight(values_);
    const Integers indices = read_weight(indices_).integers();
    const Integers bounds = indices_.sizes.size() == 2 ? sizes_ : Integers{count_of(sizes_)};
    if (indices.size() != values.count() * bounds.size()) fail("a sparse tensor's indices do not fit its values");
    const size_t width = values.element_bytes();
    std::string dense(size(), '\0');
    auto index = indices.begin();
    for (int64_t i = 0; i < values.count(); ++i) {
      int64_t place = 0;
      for (const int64_t bound : bounds) {
        if (*index < 0 || *index >= bound) fail("a sparse tensor has the index {}, which lies outside it", *index);
        place = place * bound + *index++;
      }
      std::memcpy(dense.data() + place * width, values.bytes() + i * width, width);
    }
    copy_range(dense, offset, into);
  }

 private:
  WeightRef values_;
  WeightRef indices_;
  Integers sizes_;
};

}  // namespace

double packed_size(const RawTensor& raw) {
  double count = 1;
  for (const int64_t size : raw.sizes) count *= static_cast<double>(std::max<int64_t>(size, 0));
  return std::ceil(count * bits_of(element_type_of(raw.element)) / 8);
}

std::optional<WeightRef> inline_weight(const RawTensor& raw, const ModelFile& file) {
  WeightRef weight{.source = file.source, .type = element_type_of(raw.element), .sizes = raw.sizes};
  const double needed = packed_size(raw);
  Bytes stored = raw.raw;
  if (stored.empty() && needed > 0) {
    protobuf::FieldCursor field(raw.whole);
    if (!field.next(list_field_of(weight.type))) return std::nullopt;
    // One packed run of floats is laid out as raw_data is.
    if (is_float(weight.type) && bits_of(weight.type) >= 32 && field.is(protobuf::Wire::length_delimited))
      stored = field.bulk();
    if (static_cast<double>(stored.size()) != needed || field.next(list_field_of(weight.type))) {
      // No entry takes less than a byte, or gives more than 8.
      const auto size = static_cast<uint64_t>(std::min(needed, 8.0 * static_cast<double>(raw.whole.size())));
      weight.source = std::make_shared<ListedBytes>(file.source, raw.whole.data() - file.bytes.data(), raw.whole.size(),
                                                    weight.type, size);
      return weight;
    }
  }
  if (static_cast<double>(stored.size()) != needed) {
    weight.source = unreadable_bytes(fmt::format("{} has {} bytes, but its sizes need {:.0f}",
                                                 raw.name.empty() ? "a constant" : raw.name, stored.size(), needed));
  } else if (!stored.empty()) {
    weight.offset = stored.data() - file.bytes.data();
  }
  return weight;
}

WeightRef sparse_weight(WeightRef values, WeightRef indices, Integers sizes) {
  constexpr ElementType kOfCarrier[] = {ElementType::kFloat32, ElementType::kFloat64, ElementType::kInt64};
  const ElementType type = kOfCarrier[static_cast<size_t>(carrier_of(values.type))];
  SharedBytes source = std::make_shared<SparseBytes>(std::move(values), std::move(indices), sizes);
  return {.source = std::move(source), .type = type, .sizes = std::move(sizes)};
}

}  // namespace shapescope::onnx
