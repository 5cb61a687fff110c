#pragma once

#include <algorithm>
#include <cassert>
#include <memory>
#include <span>
#include <vector>

#include "core/tensor/element_type.h"

namespace shapescope {

using Integers = std::vector<int64_t>;

// The C++ type that holds an array's elements. Three are enough, so that no operation is written for thirty types.
enum class Carrier : uint8_t {
  kFloat,   // float32, and every type of 16 bits or fewer, whose values a float holds exactly
  kDouble,  // float64
  kInteger  // the integers of 32 and 64 bits, as int64_t; a uint64 keeps its bits
};

// Whether an Array can have this type: not strings, complex numbers or the unknown type.
constexpr bool is_computable(ElementType type) { return type >= ElementType::kBool && type <= ElementType::kFloat64; }
Carrier carrier_of(ElementType type);

// The product of the sizes. Throws Error for a negative size, and past kMaxArrayElements.
int64_t count_of(std::span<const int64_t> sizes);

// The values of one tensor, row-major; or a sequence or an optional of such arrays. Copies share their elements, so
// only whoever has just made an array writes to it.
class Array {
 public:
  // No array at all, as for an operand that is left out.
  Array();
  Array(const Array& other);
  Array(Array&& other) noexcept;
  Array& operator=(const Array& other);
  Array& operator=(Array&& other) noexcept;
  ~Array();

  // These throw Error for a type that is not computable, and as count_of() does.
  static Array uninitialized(ElementType type, Integers sizes);
  static Array filled(ElementType type, Integers sizes, double value);
  // Of elements that someone else holds, as the type's carrier. They must not change while the array lives.
  static Array borrowed(ElementType type, Integers sizes, const std::shared_ptr<const void>& elements);
  // The values are converted as cast() does.
  static Array of_reals(ElementType type, Integers sizes, std::span<const double> values);
  static Array of_integers(ElementType type, Integers sizes, std::span<const int64_t> values);
  static Array scalar(ElementType type, double value) { return filled(type, {}, value); }
  // `type` is that of the items, of which an optional has one or none.
  static Array sequence(ElementType type, std::vector<Array> items);
  static Array optional(ElementType type, std::vector<Array> items);

  explicit operator bool() const { return kind_ != Kind::kNothing; }
  bool is_tensor() const { return kind_ == Kind::kTensor; }
  bool is_sequence() const { return kind_ == Kind::kSequence; }
  bool is_optional() const { return kind_ == Kind::kOptional; }
  // Throws Error for a tensor.
  const std::vector<Array>& items() const;

  ElementType type() const { return type_; }
  Carrier carrier() const { return carrier_; }
  const Integers& sizes() const { return sizes_; }
  size_t rank() const { return sizes_.size(); }
  // A negative axis counts from the end. Throws Error if there is no such axis.
  int64_t size(int64_t axis) const;
  int64_t count() const { return count_; }

  // T is the carrier: float, double or int64_t.
  template <typename T>
  std::span<const T> elements() const {
    assert(holds<T>());
    return {static_cast<const T*>(data_.get()), static_cast<size_t>(count_)};
  }
  // The caller leaves only values of the array's type, or calls cast() on a wider array.
  template <typename T>
  std::span<T> writable() {
    assert(holds<T>());
    return {static_cast<T*>(data_.get()), static_cast<size_t>(count_)};
  }
  // For moving elements whatever they are: each takes 4 or 8 bytes.
  size_t element_bytes() const { return carrier_ == Carrier::kFloat ? 4 : 8; }
  const char* bytes() const { return static_cast<const char*>(data_.get()); }
  char* writable_bytes() { return static_cast<char*>(data_.get()); }

  double real_at(int64_t index) const;
  int64_t integer_at(int64_t index) const;
  std::vector<double> reals() const;
  Integers integers() const;

  // Shares the elements. Throws Error unless their number stays.
  Array reshaped(Integers sizes) const;
  // Floats round to the nearest, ties to even; float8 and narrower saturate. To an integer type, a float is truncated
  // and an integer wraps. Shares the elements where none can change.
  Array cast(ElementType type) const;
  // A float16 array whose values keep the precision of float32, though not its range.
  Array unrounded_float16() const;

 private:
  enum class Kind : uint8_t { kNothing, kTensor, kSequence, kOptional };

  template <typename T>
  bool holds() const {
    return is_tensor() && carrier_ == (std::is_same_v<T, float>    ? Carrier::kFloat
                                       : std::is_same_v<T, double> ? Carrier::kDouble
                                                                   : Carrier::kInteger);
  }

  Kind kind_ = Kind::kNothing;
  ElementType type_ = ElementType::kUnknown;
  Carrier carrier_ = Carrier::kFloat;
  int64_t count_ = 0;
  Integers sizes_;
  std::shared_ptr<void> data_;  // the elements, or a vector of the items
};

using Arrays = std::vector<Array>;

}  // namespace shapescope
