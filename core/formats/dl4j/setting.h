#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shapescope::dl4j {

inline constexpr size_t kMostJsonBytes = size_t{128} << 20;
inline constexpr size_t kMostYamlBytes = size_t{4} << 20;
inline constexpr size_t kMostNesting = 64;
inline constexpr size_t kMostSettings = 6'000'000;
// What YAML aliases may copy in all, counting each value and each byte of text as one.
inline constexpr size_t kMostAliased = 1'000'000;

// A value in a configuration, read from JSON or YAML. A YAML type tag becomes the member "@class".
struct Setting {
  enum class Kind : uint8_t { kNull, kScalar, kList, kMap };

  Kind kind = Kind::kNull;
  std::string key;   // within a map
  std::string text;  // of a scalar, numbers included
  std::vector<Setting> children;

  bool is_null() const { return kind == Kind::kNull; }
  // Matches keys in any letter case, because Java's nIn is written nin. A missing member is null.
  const Setting& operator[](std::string_view name) const;

  // The readers throw Error for a value of another kind, and those with a fallback use it for null.
  int64_t integer(std::string_view name) const;
  int64_t integer(std::string_view name, int64_t fallback) const;
  // An integer that must be at least 1.
  int64_t size(std::string_view name) const;
  // One number counts as a list of one, and nested lists are flattened.
  std::vector<int64_t> integers(std::string_view name) const;
  bool flag(std::string_view name, bool fallback) const;
  // In lower case; empty for anything but a scalar.
  std::string word(std::string_view name) const;
  // One of an enumeration's `constants`, in lower case. Null stands for the first.
  std::string choice(std::string_view name, std::initializer_list<std::string_view> constants) const;
  // Never throws: files hold "NaN" for numbers that are not in use.
  double real(std::string_view name, double fallback) const;
};

// Reads JSON or YAML. Throws Error for bad syntax and past any limit.
Setting parse_settings(std::string_view text);

// A layer, vertex, preprocessor or activation: {"@class": "a.b.DenseLayer", ...} or {"dense": {...}}.
struct Component {
  std::string_view class_name;  // as stored, without its package
  const Setting& settings;
};

// Nothing if the value names no class.
std::optional<Component> component_of(const Setting& value);

// The spelling that both dialects of a class name share: lower case, without a final Layer, Vertex or PreProcessor.
std::string class_key(std::string_view class_name);

}  // namespace shapescope::dl4j
