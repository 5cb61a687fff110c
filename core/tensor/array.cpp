#include "core/tensor/array.h"

#include <cmath>
#include <new>

#include "core/support/error.h"
#include "core/support/limits.h"
#include "core/support/ranges.h"
#include "core/tensor/narrow_types.h"
#include "core/tensor/tensor.h"

namespace shapescope {
namespace {

// A cache line, and the widest vector.
constexpr std::align_val_t kArrayAlignment{64};

// Whether every value of `from` is one of `to`.
bool fits_in(ElementType from, ElementType to) {
  return from == to || (to == ElementType::kFloat32 && carrier_of(from) == Carrier::kFloat) ||
         (to == ElementType::kInt64 && carrier_of(from) == Carrier::kInteger);
}

}  // namespace

Carrier carrier_of(ElementType type) {
  if (type == ElementType::kFloat64) return Carrier::kDouble;
  return is_integer(type) && bits_of(type) > 16 ? Carrier::kInteger : Carrier::kFloat;
}

int64_t count_of(std::span<const int64_t> sizes) {
  int64_t count = 1;
  bool is_empty = false;
  for (const int64_t size : sizes) {
    if (size < 0) fail("an array cannot have a size of {}", size);
    is_empty = is_empty || size == 0;
    // Also of an empty array, whose other sizes are multiplied for its strides.
    if (__builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count) || count > kMaxArrayElements)
      fail("an array of {} is past the limit of {} elements", shape_from(sizes), kMaxArrayElements);
  }
  return is_empty ? 0 : count;
}

Array::Array() = default;
Array::Array(const Array& other) = default;
Array::Array(Array&& other) noexcept = default;
Array& Array::operator=(const Array& other) = default;
Array& Array::operator=(Array&& other) noexcept = default;
Array::~Array() = default;

Array Array::borrowed(ElementType type, Integers sizes, const std::shared_ptr<const void>& elements) {
  if (!is_computable(type)) fail("elements of type {} cannot be computed with", name_of(type));
  Array array;
  array.kind_ = Kind::kTensor;
  array.type_ = type;
  array.carrier_ = carrier_of(type);
  array.count_ = count_of(sizes);
  array.sizes_ = std::move(sizes);
  array.data_ = std::const_pointer_cast<void>(elements);
  return array;
}

Array Array::uninitialized(ElementType type, Integers sizes) {
  Array array = borrowed(type, std::move(sizes), nullptr);
  // mimalloc's throwing form aborts instead.
  void* elements = operator new(array.count_ * array.element_bytes(), kArrayAlignment, std::nothrow);
  if (elements == nullptr) throw std::bad_alloc();
  array.data_.reset(elements, [](void* memory) { operator delete(memory, kArrayAlignment); });
  return array;
}

Array Array::filled(ElementType type, Integers sizes, double value) {
  const Array one = of_reals(type, {}, {&value, 1});
  Array array = uninitialized(type, std::move(sizes));
  if (array.carrier_ == Carrier::kFloat) ranges::fill(array.writable<float>(), one.elements<float>()[0]);
  if (array.carrier_ == Carrier::kDouble) ranges::fill(array.writable<double>(), value);
  if (array.carrier_ == Carrier::kInteger) ranges::fill(array.writable<int64_t>(), one.elements<int64_t>()[0]);
  return array;
}

Array Array::of_reals(ElementType type, Integers sizes, std::span<const double> values) {
  Array array = uninitialized(ElementType::kFloat64, {std::ssize(values)});
  ranges::copy(values, array.writable<double>().begin());
  return array.reshaped(std::move(sizes)).cast(type);
}

Array Array::of_integers(ElementType type, Integers sizes, std::span<const int64_t> values) {
  Array array = uninitialized(ElementType::kInt64, {std::ssize(values)});
  ranges::copy(values, array.writable<int64_t>().begin());
  return array.reshaped(std::move(sizes)).cast(type);
}

Array Array::sequence(ElementType type, std::vector<Array> items) {
  Array array;
  array.kind_ = Kind::kSequence;
  array.type_ = type;
  array.data_ = std::make_shared<Arrays>(std::move(items));
  return array;
}

Array Array::optional(ElementType type, std::vector<Array> items) {
  assert(items.size() <= 1);
  Array array = sequence(type, std::move(items));
  array.kind_ = Kind::kOptional;
  return array;
}

const std::vector<Array>& Array::items() const {
  if (!is_sequence() && !is_optional()) fail("a tensor stands where a sequence or an optional must");
  return *static_cast<const Arrays*>(data_.get());
}

int64_t Array::size(int64_t axis) const {
  const auto axes = std::ssize(sizes_);
  if (axis < -axes || axis >= axes) fail("there is no axis {} in a tensor of rank {}", axis, axes);
  return sizes_[axis < 0 ? axis + axes : axis];
}

double Array::real_at(int64_t index) const {
  assert(index >= 0 && index < count_);
  if (carrier_ == Carrier::kFloat) return elements<float>()[index];
  if (carrier_ == Carrier::kDouble) return elements<double>()[index];
  const int64_t bits = elements<int64_t>()[index];
  return type_ == ElementType::kUint64 ? static_cast<double>(static_cast<uint64_t>(bits)) : static_cast<double>(bits);
}

int64_t Array::integer_at(int64_t index) const {
  assert(index >= 0 && index < count_);
  return carrier_ == Carrier::kInteger ? elements<int64_t>()[index] : truncated(real_at(index));
}

std::vector<double> Array::reals() const {
  std::vector<double> values(count_);
  for (int64_t i = 0; i < count_; ++i) values[i] = real_at(i);
  return values;
}

Integers Array::integers() const {
  Integers values(count_);
  for (int64_t i = 0; i < count_; ++i) values[i] = integer_at(i);
  return values;
}

Array Array::reshaped(Integers sizes) const {
  if (!is_tensor()) fail("a sequence or an optional stands where a tensor must");
  if (count_of(sizes) != count_) fail("{} elements do not make an array of {}", count_, shape_from(sizes));
  Array array = *this;
  array.sizes_ = std::move(sizes);
  return array;
}

Array Array::unrounded_float16() const {
  constexpr float kOverflows = 65520;
  const Array wide = cast(ElementType::kFloat32);
  Array result = uninitialized(ElementType::kFloat16, sizes_);
  std::ranges::transform(wide.elements<float>(), result.writable<float>().begin(),
                         [](float value) { return std::abs(value) >= kOverflows ? value * INFINITY : value; });
  return result;
}

Array Array::cast(ElementType type) const {
  if (!is_tensor()) fail("a sequence or an optional stands where a tensor must");
  if (fits_in(type_, type)) {
    Array same = *this;
    same.type_ = type;
    return same;
  }
  Array result = uninitialized(type, sizes_);
  if (type == ElementType::kFloat64) {
    const std::span<double> out = result.writable<double>();
    for (int64_t i = 0; i < count_; ++i) out[i] = real_at(i);
  } else if (is_float(type)) {
    const std::span<float> out = result.writable<float>();
    for (int64_t i = 0; i < count_; ++i) out[i] = rounded_to(type, real_at(i));
  } else if (type == ElementType::kBool) {
    const std::span<float> out = result.writable<float>();
    for (int64_t i = 0; i < count_; ++i) out[i] = real_at(i) != 0 ? 1 : 0;
  } else if (result.carrier_ == Carrier::kFloat) {
    const std::span<float> out = result.writable<float>();
    for (int64_t i = 0; i < count_; ++i) out[i] = static_cast<float>(wrapped_to(type, integer_at(i)));
  } else {
    const std::span<int64_t> out = result.writable<int64_t>();
    for (int64_t i = 0; i < count_; ++i) out[i] = wrapped_to(type, integer_at(i));
  }
  return result;
}

}  // namespace shapescope
