#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shapescope::keras {

inline constexpr size_t kMostJsonBytes = size_t{160} << 20;

// One output of one call of a layer.
struct Reference {
  std::string_view layer;
  int64_t call = 0;
  int64_t output = 0;
};

// A view of a value in a configuration. Tuples, arrays and the other wrappers that Keras writes look like plain values.
class Json {
 public:
  Json() = default;
  explicit Json(const nlohmann::json& value);

  bool is_null() const;
  bool is_list() const;
  bool is_map() const;
  bool is_text() const;
  // An array that a call was given in place of a tensor.
  bool is_constant() const;
  bool has(std::string_view key) const;

  // Null where there is no such member or item.
  Json operator[](std::string_view key) const;
  Json at(size_t index) const;
  // Of a list, or of a map in the order of its keys, which is the order in which Keras flattens it.
  std::vector<Json> items() const;
  std::vector<std::string_view> keys() const;

  // Empty for anything but text.
  std::string_view text() const;
  std::optional<bool> flag() const;
  std::optional<int64_t> integer() const;
  std::optional<double> number() const;
  // Whether it was written with a decimal point or an exponent.
  bool is_real() const;
  std::optional<Reference> reference() const;
  // The keyword arguments that Keras 2 writes beside the first tensor or constant in here.
  Json keywords() const;

  // As Python would print it, shortened.
  std::string summary() const;
  // Roughly the work of reading it all.
  size_t weight() const;
  const void* identity() const { return value_; }

 private:
  void summarize(std::string& out) const;

  const nlohmann::json* value_ = nullptr;
  const nlohmann::json* written_ = nullptr;  // with its wrappers
};

// Reads Python's JSON, which has NaN and Infinity. Throws Error for bad syntax and past the limits.
std::shared_ptr<const nlohmann::json> parse_json(std::string_view text);

}  // namespace shapescope::keras
