// Decoding a NodeDef.
#include "core/formats/tf_ops/node.h"

#include <array>

#include "core/graph/settings.h"
#include "core/support/limits.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::tf_ops {
namespace {

using Kind = AttrValue::Kind;

struct DataType {
  std::string_view name;
  ElementType type;
};

// By their numbers.
constexpr auto kDataTypes = std::to_array<DataType>({
    {"DT_INVALID", ElementType::kUnknown},
    {"DT_FLOAT", ElementType::kFloat32},
    {"DT_DOUBLE", ElementType::kFloat64},
    {"DT_INT32", ElementType::kInt32},
    {"DT_UINT8", ElementType::kUint8},
    {"DT_INT16", ElementType::kInt16},
    {"DT_INT8", ElementType::kInt8},
    {"DT_STRING", ElementType::kString},
    {"DT_COMPLEX64", ElementType::kComplex64},
    {"DT_INT64", ElementType::kInt64},
    {"DT_BOOL", ElementType::kBool},
    {"DT_QINT8", ElementType::kInt8},
    {"DT_QUINT8", ElementType::kUint8},
    {"DT_QINT32", ElementType::kInt32},
    {"DT_BFLOAT16", ElementType::kBfloat16},
    {"DT_QINT16", ElementType::kInt16},
    {"DT_QUINT16", ElementType::kUint16},
    {"DT_UINT16", ElementType::kUint16},
    {"DT_COMPLEX128", ElementType::kComplex128},
    {"DT_HALF", ElementType::kFloat16},
    {"DT_RESOURCE", ElementType::kUnknown},
    {"DT_VARIANT", ElementType::kUnknown},
    {"DT_UINT32", ElementType::kUint32},
    {"DT_UINT64", ElementType::kUint64},
    {"DT_FLOAT8_E5M2", ElementType::kFloat8E5M2},
    {"DT_FLOAT8_E4M3FN", ElementType::kFloat8E4M3FN},
    {"DT_FLOAT8_E4M3FNUZ", ElementType::kFloat8E4M3FNUZ},
    {"DT_FLOAT8_E4M3B11FNUZ", ElementType::kUnknown},
    {"DT_FLOAT8_E5M2FNUZ", ElementType::kFloat8E5M2FNUZ},
    {"DT_INT4", ElementType::kInt4},
    {"DT_UINT4", ElementType::kUint4},
    {"DT_INT2", ElementType::kInt2},
    {"DT_UINT2", ElementType::kUint2},
});
// A reference to a type has that type's number plus this.
constexpr int64_t kReferenceTypes = 100;

// AttrValue and its ListValue number their fields alike, but for functions.
void add_attr_field(protobuf::FieldCursor& field, protobuf::Tag function_tag, AttrValue& attr) {
  const protobuf::Tag tag = field.tag();
  const bool is_message = field.is(protobuf::Wire::length_delimited);
  if (tag == 3 || tag == 5 || tag == 6) {
    attr.kind = std::array{Kind::kInteger, Kind::kReal, Kind::kFlag, Kind::kType}[tag - 3];
    field.append_integers(attr.integers, kMaxValues);
  } else if (tag == 4) {
    attr.kind = Kind::kReal;
    field.append_reals(attr.reals, /*doubles=*/false, kMaxValues);
  } else if (is_message && tag == 2) {
    attr.kind = Kind::kText;
    attr.texts.emplace_back(field.bytes());
  } else if (is_message && tag == 7) {
    attr.kind = Kind::kShape;
    attr.shapes.push_back(decode_shape(protobuf::Message(field.bytes())));
  } else if (is_message && tag == 8) {
    attr.kind = Kind::kTensor;
    attr.tensor = protobuf::Message(field.bulk());
  } else if (is_message && tag == function_tag) {
    attr.kind = Kind::kFunction;
    attr.texts.emplace_back(protobuf::Message(field.bytes()).text(1));
  }
  if (attr.texts.size() + attr.shapes.size() > kMaxValues)
    fail("an attribute lists more than the limit of {} values", kMaxValues);
}

AttrValue decode_attr(std::string_view entry) {
  AttrValue attr;
  std::string_view value;
  for (protobuf::FieldCursor field(entry); field.next();) {
    if (field.key() == protobuf::bytes_field(1)) attr.name = field.bytes();
    if (field.key() == protobuf::bytes_field(2)) value = field.bulk();
  }
  for (protobuf::FieldCursor field(value); field.next();) {
    if (field.key() != protobuf::bytes_field(1)) {
      add_attr_field(field, 10, attr);
      continue;
    }
    for (protobuf::FieldCursor item(field.bytes()); item.next();) add_attr_field(item, 9, attr);
  }
  return attr;
}

// Null if it is left out.
const AttrValue* single_attr(const NodeDef& node, std::string_view name, Kind kind, std::string_view expected) {
  const AttrValue* attr = node.find(name);
  if (attr == nullptr || attr->kind == Kind::kNone) return nullptr;
  const bool fits = attr->kind == kind || (kind == Kind::kText && attr->kind == Kind::kFunction);
  size_t count = attr->integers.size();
  if (kind == Kind::kText) count = attr->texts.size();
  if (kind == Kind::kReal) count = attr->reals.size();
  if (!fits || count != 1) fail("its attribute {} must be {}", name, expected);
  return attr;
}

std::string data_type_text(int64_t number) {
  const ElementType type = element_type_of(number);
  if (type != ElementType::kUnknown) return std::string(name_of(type));
  const bool is_listed = number >= 0 && number < std::ssize(kDataTypes);
  return is_listed ? lower_case(kDataTypes[number].name.substr(3)) : std::to_string(number);
}

}  // namespace

const AttrValue* NodeDef::find(std::string_view name) const {
  const auto found = ranges::find(attrs, name, &AttrValue::name);
  return found == attrs.end() ? nullptr : &*found;
}

int64_t NodeDef::integer(std::string_view name, int64_t fallback) const {
  const AttrValue* attr = single_attr(*this, name, Kind::kInteger, "a whole number");
  return attr ? attr->integers[0] : fallback;
}

double NodeDef::real(std::string_view name, double fallback) const {
  const AttrValue* attr = single_attr(*this, name, Kind::kReal, "a number");
  return attr ? attr->reals[0] : static_cast<float>(fallback);
}

bool NodeDef::flag(std::string_view name, bool fallback) const {
  const AttrValue* attr = single_attr(*this, name, Kind::kFlag, "true or false");
  return attr ? attr->integers[0] != 0 : fallback;
}

std::string_view NodeDef::text(std::string_view name, std::string_view fallback) const {
  const AttrValue* attr = single_attr(*this, name, Kind::kText, "text");
  return attr ? attr->texts[0] : fallback;
}

ElementType NodeDef::type(std::string_view name, ElementType fallback) const {
  const AttrValue* attr = single_attr(*this, name, Kind::kType, "a type");
  return attr ? element_type_of(attr->integers[0]) : fallback;
}

Integers NodeDef::integers(std::string_view name) const {
  const AttrValue* attr = find(name);
  if (attr == nullptr || attr->kind == Kind::kNone) return {};
  if (attr->kind != Kind::kInteger && attr->kind != Kind::kType) fail("its attribute {} must list whole numbers", name);
  return attr->integers;
}

NodeDef decode_node(const protobuf::Message& node) {
  constexpr size_t kMostAttrs = 1000;
  NodeDef def;
  for (protobuf::FieldCursor field(node.bulk()); field.next();) {
    if (field.key() == protobuf::bytes_field(2)) def.op = field.bytes();
    if (field.key() != protobuf::bytes_field(5)) continue;
    if (def.attrs.size() == kMostAttrs) fail("a node has more than the limit of {} attributes", kMostAttrs);
    def.attrs.push_back(decode_attr(field.bulk()));
  }
  const auto by_name = [](const AttrValue& a, const AttrValue& b) { return a.name < b.name; };
  if (!std::is_sorted(def.attrs.begin(), def.attrs.end(), by_name)) ranges::sort(def.attrs, {}, &AttrValue::name);
  return def;
}

std::optional<Integers> decode_shape(const protobuf::Message& shape) {
  if (shape.integer(3) != 0) return std::nullopt;
  Integers sizes;
  for (const protobuf::Message& axis : shape.messages(2)) sizes.push_back(std::max<int64_t>(axis.integer(1), -1));
  return sizes;
}

ElementType element_type_of(int64_t data_type) {
  if (data_type > kReferenceTypes) data_type -= kReferenceTypes;
  return data_type >= 0 && data_type < std::ssize(kDataTypes) ? kDataTypes[data_type].type : ElementType::kUnknown;
}

int64_t data_type_named(std::string_view name) {
  const bool is_reference = name.ends_with("_REF");
  if (is_reference) name.remove_suffix(4);
  const auto found = ranges::find(kDataTypes, name, &DataType::name);
  return found == kDataTypes.end() ? 0 : found - kDataTypes.begin() + (is_reference ? kReferenceTypes : 0);
}

std::string attr_text(const AttrValue& attr) {
  std::vector<std::string> items = attr.texts;
  for (const double number : attr.reals) items.push_back(setting_text(number));
  for (const int64_t number : attr.integers) {
    if (attr.kind == Kind::kFlag) {
      items.emplace_back(number != 0 ? "true" : "false");
    } else {
      items.push_back(attr.kind == Kind::kType ? data_type_text(number) : std::to_string(number));
    }
  }
  for (const std::optional<Integers>& shape : attr.shapes)
    items.push_back(shape ? "[" + to_string(*shape) + "]" : "any rank");
  return join(items, ", ");
}

std::vector<Attribute> shown_attributes(const NodeDef& node) {
  std::vector<Attribute> listed;
  for (const AttrValue& attr : node.attrs) {
    if (attr.name.starts_with('_')) continue;
    if (std::string text = attr_text(attr); !text.empty()) listed.push_back({attr.name, std::move(text)});
  }
  return listed;
}

}  // namespace shapescope::tf_ops
