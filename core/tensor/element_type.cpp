#include "core/tensor/element_type.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/support/text.h"

namespace shapescope {
namespace {

struct TypeFacts {
  std::string_view name;
  int bits;
};

// In the order of ElementType.
constexpr auto kTypeFacts = std::to_array<TypeFacts>({
    {"unknown", 0},       {"bool", 8},
    {"int2", 2},          {"int4", 4},
    {"int8", 8},          {"int16", 16},
    {"int32", 32},        {"int64", 64},
    {"uint1", 1},         {"uint2", 2},
    {"uint3", 3},         {"uint4", 4},
    {"uint6", 6},         {"uint8", 8},
    {"uint16", 16},       {"uint32", 32},
    {"uint64", 64},       {"float4_e2m1", 4},
    {"float6_e2m3", 6},   {"float6_e3m2", 6},
    {"float8_e4m3fn", 8}, {"float8_e4m3fnuz", 8},
    {"float8_e5m2", 8},   {"float8_e5m2fnuz", 8},
    {"float8_e8m0", 8},   {"bfloat16", 16},
    {"float16", 16},      {"float32", 32},
    {"float64", 64},      {"complex64", 64},
    {"complex128", 128},  {"string", 0},
});
static_assert(kTypeFacts.size() == static_cast<size_t>(ElementType::kString) + 1);

constexpr int kHalfSign = 0x8000;
constexpr int kHalfInfinity = 0x7C00;
constexpr int kHalfNan = 0x7E00;

}  // namespace

std::string_view name_of(ElementType type) { return kTypeFacts[static_cast<size_t>(type)].name; }

std::optional<ElementType> parse_element_type(std::string_view name) {
  const auto found = std::ranges::find(kTypeFacts.begin() + 1, kTypeFacts.end(), lower_case(name), &TypeFacts::name);
  if (found == kTypeFacts.end()) return std::nullopt;
  return static_cast<ElementType>(found - kTypeFacts.begin());
}

ElementType element_type_named(std::string_view name) {
  const std::string word = lower_case(name);
  if (word == "half") return ElementType::kFloat16;
  if (word == "float") return ElementType::kFloat32;
  if (word == "double") return ElementType::kFloat64;
  return parse_element_type(word).value_or(ElementType::kUnknown);
}

int bits_of(ElementType type) { return kTypeFacts[static_cast<size_t>(type)].bits; }

float half_to_float(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F;
  const int fraction = bits & 0x3FF;
  float size = std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024), std::max(exponent, 1) - 25);
  if (exponent == 0x1F) size = fraction == 0 ? INFINITY : NAN;
  return (bits & kHalfSign) != 0 ? -size : size;
}

uint16_t float_to_half(float value) {
  const int sign = std::signbit(value) ? kHalfSign : 0;
  const float size = std::abs(value);
  if (std::isnan(value)) return static_cast<uint16_t>(sign | kHalfNan);
  if (size >= 65520.0F) return static_cast<uint16_t>(sign | kHalfInfinity);
  const int exponent = size == 0 ? -14 : std::max(std::ilogb(size), -14);
  // A significand that rounds up to 2048 carries into the exponent, as it should.
  const auto significand = static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return static_cast<uint16_t>(sign | (((exponent + 14) << 10) + significand));
}

}  // namespace shapescope
