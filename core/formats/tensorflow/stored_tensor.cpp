#include "core/formats/tensorflow/stored_tensor.h"

#include "core/formats/common/weights_table.h"
#include "core/formats/tf_ops/node.h"
#include "core/ops/complex.h"
#include "core/support/text.h"

namespace shapescope::tensorflow {
namespace {

// A tensor may list fewer elements than it has. The last one then fills the rest.
class RepeatedLast final : public ByteSource {
 public:
  RepeatedLast(std::string listed, size_t width, uint64_t size)
      : listed_(std::move(listed)), width_(width), size_(size) {
    if (listed_.empty()) listed_.resize(width);
  }

  uint64_t size() const override { return size_; }

  void read(uint64_t offset, std::span<char> into) const override {
    const size_t last = listed_.size() - width_;
    for (char& byte : into) {
      byte = listed_[offset < last ? offset : last + offset % width_];
      ++offset;
    }
  }

 private:
  std::string listed_;
  size_t width_;
  uint64_t size_;
};

// The field that lists the elements of a type.
protobuf::Tag list_tag(ElementType type) {
  switch (type) {
    case ElementType::kFloat32:
      return 5;
    case ElementType::kFloat64:
      return 6;
    case ElementType::kComplex64:
      return 9;
    case ElementType::kComplex128:
      return 12;
    case ElementType::kInt64:
      return 10;
    case ElementType::kBool:
      return 11;
    case ElementType::kFloat16:
    case ElementType::kBfloat16:
      return 13;
    case ElementType::kUint32:
      return 16;
    case ElementType::kUint64:
      return 17;
    default:
      return is_float(type) ? 18 : 7;
  }
}

// Whether the list holds the elements as memory does, not as varints.
bool lists_raw_bytes(ElementType type) { return has_imaginary_part(type) || (is_float(type) && bits_of(type) != 16); }

std::string listed_bytes(const protobuf::Message& proto, ElementType type) {
  std::string bytes;
  Integers numbers;
  for (protobuf::FieldCursor field(proto.bytes()); field.next(list_tag(type));) {
    if (lists_raw_bytes(type)) {
      bytes += field.is(protobuf::Wire::length_delimited) ? field.bytes() : field.encoded();
    } else {
      field.append_integers(numbers);
    }
  }
  for (const int64_t number : numbers) {
    for (int bit = 0; bit < bits_of(type); bit += 8) bytes += static_cast<char>(number >> bit);
  }
  return bytes;
}

}  // namespace

StoredTensor stored_tensor(const protobuf::Message& proto, std::string_view name, const ModelFile& file) {
  const std::optional<Integers> sizes = tf_ops::decode_shape(proto.message(2));
  if (!sizes) fail("the constant {} has no shape", printable(name));
  return stored_tensor(proto, name, file, tf_ops::element_type_of(proto.integer(1)), *sizes);
}

StoredTensor stored_tensor(const protobuf::Message& proto, std::string_view name, const ModelFile& file,
                           ElementType type, const Integers& sizes) {
  weights::ListedTensor listed{.name = std::string(name), .ref = {.type = type, .sizes = sizes}};
  const size_t width = bits_of(type) / 8;
  const uint64_t size = weights::checked_element_count(listed) * width;
  WeightRef& weight = listed.ref;
  const bool folds = worth_folding(type, sizes);
  if (width == 0 || !(is_computable(type) || has_imaginary_part(type)))
    return {weight_tensor(type, sizes), std::move(weight)};

  std::string_view content = proto.message(4).bulk();
  if (content.empty() && lists_raw_bytes(type) && proto.message(list_tag(type)).bulk().size() == size)
    content = proto.message(list_tag(type)).bulk();
  if (!content.empty()) {
    if (content.size() != size)
      fail("the constant {} has {} bytes, but its shape needs {}", printable(name), content.size(), size);
    weight.source = file.source;
    weight.offset = content.data() - file.bytes.data();
    return {constant_tensor(type, sizes, content), std::move(weight)};
  }
  if (!folds && !file.source) return {weight_tensor(type, sizes), std::move(weight)};

  std::string bytes = listed_bytes(proto, type);
  if (bytes.size() % width != 0) fail("the elements of the constant {} are damaged", printable(name));
  auto source = std::make_shared<const RepeatedLast>(std::move(bytes), width, size);
  std::string folded(folds ? size : 0, '\0');
  source->read(0, folded);
  if (file.source) weight.source = std::move(source);
  return {constant_tensor(type, sizes, folded), std::move(weight)};
}

}  // namespace shapescope::tensorflow
