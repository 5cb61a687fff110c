#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace shapescope {

enum class ElementType : uint8_t {
  kUnknown,
  kBool,
  kInt2,
  kInt4,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint1,
  kUint2,
  kUint3,
  kUint4,
  kUint6,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
  kFloat4E2M1,
  kFloat6E2M3,
  kFloat6E3M2,
  kFloat8E4M3FN,
  kFloat8E4M3FNUZ,
  kFloat8E5M2,
  kFloat8E5M2FNUZ,
  kFloat8E8M0,
  kBfloat16,
  kFloat16,
  kFloat32,
  kFloat64,
  kComplex64,
  kComplex128,
  kString,
};

// NumPy's spelling: "float32".
std::string_view name_of(ElementType type);
// In any letter case.
std::optional<ElementType> parse_element_type(std::string_view name);

// As model files write it, where "half", "float" and "double" occur too. The unknown type for any other word.
ElementType element_type_named(std::string_view name);

// 0 for strings and the unknown type.
int bits_of(ElementType type);

constexpr bool is_unsigned(ElementType type) { return type >= ElementType::kUint1 && type <= ElementType::kUint64; }
constexpr bool is_integer(ElementType type) { return type >= ElementType::kInt2 && type <= ElementType::kUint64; }
constexpr bool is_float(ElementType type) { return type >= ElementType::kFloat4E2M1 && type <= ElementType::kFloat64; }

// IEEE half precision, as its bits. Narrowing rounds ties to even.
float half_to_float(uint16_t bits);
uint16_t float_to_half(float value);

}  // namespace shapescope
