#include "core/formats/keras/json.h"

#include <cmath>

#include "core/formats/common/json.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace shapescope::keras {
namespace {

constexpr size_t kLongestSummary = 200;

const nlohmann::json* member_of(const nlohmann::json& value, std::string_view key) {
  const auto found = value.find(key);
  return found == value.end() ? nullptr : &*found;
}

std::string_view text_of(const nlohmann::json* value) {
  return value && value->is_string() ? std::string_view(value->get_ref<const std::string&>()) : std::string_view();
}

// What a wrapper holds, or null if the value is none.
const nlohmann::json* wrapped_in(const nlohmann::json& value) {
  if (value.is_array()) return value.size() >= 3 && text_of(&value[0]) == "_CONSTANT_VALUE" ? &value[2] : nullptr;
  if (!value.is_object() || value.size() > 3) return nullptr;
  if (text_of(member_of(value, "type")) == "ndarray") return member_of(value, "value");
  const std::string_view name = text_of(member_of(value, "class_name"));
  if (name != "__tuple__" && name != "TensorShape" && name != "__numpy__" && name != "__tensor__") return nullptr;
  const nlohmann::json* config = member_of(value, "config");
  if (!config) return member_of(value, "items");
  return config->is_object() ? member_of(*config, "value") : config;
}

size_t weight_of(const nlohmann::json& value) {
  size_t weight = 1 + text_of(&value).size() / 64;
  if (value.is_structured()) {
    for (const nlohmann::json& item : value) weight += weight_of(item);
  }
  return weight;
}

}  // namespace

Json::Json(const nlohmann::json& value) : value_(&value), written_(&value) {
  while (const nlohmann::json* inner = wrapped_in(*value_)) value_ = inner;
}

bool Json::is_null() const { return !value_ || value_->is_null(); }
bool Json::is_list() const { return value_ && value_->is_array(); }
bool Json::is_map() const { return value_ && value_->is_object(); }
bool Json::is_text() const { return value_ && value_->is_string(); }
bool Json::is_real() const { return value_ && (value_->is_number_float() || (is_text() && number() && !integer())); }
bool Json::has(std::string_view key) const { return value_ && member_of(*value_, key); }
std::string_view Json::text() const { return text_of(value_); }
size_t Json::weight() const { return value_ ? weight_of(*value_) : 0; }

bool Json::is_constant() const {
  return written_ != value_ &&
         (written_->is_array() || is_one_of(text_of(member_of(*written_, "class_name")), {"__numpy__", "__tensor__"}));
}

Json Json::operator[](std::string_view key) const {
  const nlohmann::json* member = value_ ? member_of(*value_, key) : nullptr;
  return member ? Json(*member) : Json();
}

Json Json::at(size_t index) const { return is_list() && index < value_->size() ? Json((*value_)[index]) : Json(); }

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (!is_list() && !is_map()) return items;
  items.reserve(value_->size());
  for (const nlohmann::json& item : *value_) items.emplace_back(item);
  return items;
}

std::vector<std::string_view> Json::keys() const {
  std::vector<std::string_view> keys;
  if (!is_map()) return keys;
  for (auto member = value_->begin(); member != value_->end(); ++member) keys.emplace_back(member.key());
  return keys;
}

std::optional<bool> Json::flag() const {
  if (value_ && value_->is_boolean()) return value_->get<bool>();
  const std::optional<int64_t> whole = integer();
  return whole ? std::optional(*whole != 0) : std::nullopt;
}

std::optional<int64_t> Json::integer() const {
  if (value_ && value_->is_number_unsigned()) return std::min<uint64_t>(value_->get<uint64_t>(), INT64_MAX);
  if (value_ && value_->is_number_integer()) return value_->get<int64_t>();
  // TensorFlow's node definitions hold integers as text.
  if (is_text()) return parse_integer(text());
  const std::optional<double> real = number();
  if (real && std::abs(*real) < 1e15 && *real == std::floor(*real)) return static_cast<int64_t>(*real);
  return std::nullopt;
}

std::optional<double> Json::number() const {
  if (value_ && value_->is_number()) return value_->get<double>();
  if (text() == "NaN") return NAN;
  if (text() == "Infinity") return INFINITY;
  if (text() == "-Infinity") return -INFINITY;
  return is_text() ? parse_real(text()) : std::nullopt;
}

std::optional<Reference> Json::reference() const {
  const Json triple = (*this)["class_name"].text() == "__keras_tensor__" ? (*this)["config"]["keras_history"] : *this;
  if (!triple.is_list() || triple.value_->size() < 3 || triple.value_->size() > 4) return std::nullopt;
  const nlohmann::json& list = *triple.value_;
  if (!list[0].is_string() || !list[1].is_number() || !list[2].is_number()) return std::nullopt;
  // [NaN, 1, 2] is a list of numbers.
  if (!std::isfinite(triple.at(0).number().value_or(0))) return std::nullopt;
  return Reference{text_of(&list[0]), triple.at(1).integer().value_or(-1), triple.at(2).integer().value_or(-1)};
}

Json Json::keywords() const {
  if (written_ && written_->is_array() && written_->size() == 4 && (*written_)[0].is_string()) {
    return Json((*written_)[3]);
  }
  const std::vector<Json> inner = items();
  return inner.empty() ? Json() : inner[0].keywords();
}

std::string Json::summary() const {
  std::string out;
  summarize(out);
  if (out.size() > kLongestSummary) out = out.substr(0, kLongestSummary) + "…";
  return out;
}

void Json::summarize(std::string& out) const {
  const std::string_view class_name = (*this)["class_name"].text();
  if (is_null()) {
    out += "None";
  } else if (is_text()) {
    out += text().substr(0, kLongestSummary + 1);
  } else if (const std::optional<Reference> tensor = reference()) {
    out += tensor->layer;
  } else if (class_name.ends_with("Policy")) {
    (*this)["config"]["name"].summarize(out);
  } else if (class_name == "__slice__" || class_name == "function") {
    (*this)["config"].summarize(out);
  } else if (!class_name.empty()) {
    out += class_name == "__ellipsis__" ? "..." : class_name;
  } else if (has("start") && has("stop")) {
    for (const std::string_view key : {"start", "stop", "step"}) {
      if (key == "stop" || (key == "step" && !(*this)[key].is_null())) out += ':';
      if (!(*this)[key].is_null()) (*this)[key].summarize(out);
    }
  } else if (value_->is_structured()) {
    out += is_map() ? '{' : '[';
    for (auto item = value_->begin(); item != value_->end() && out.size() <= kLongestSummary; ++item) {
      if (item != value_->begin()) out += ", ";
      if (is_map()) out += item.key() + ": ";
      Json(*item).summarize(out);
    }
    out += is_map() ? '}' : ']';
  } else {
    out += value_->dump();
  }
}

std::shared_ptr<const nlohmann::json> parse_json(std::string_view text) {
  if (text.size() > kMostJsonBytes) fail("its JSON is larger than {}", short_bytes(kMostJsonBytes));
  return std::make_shared<const nlohmann::json>(read_json(text, "its JSON is damaged"));
}

}  // namespace shapescope::keras
