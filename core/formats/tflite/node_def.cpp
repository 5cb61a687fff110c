#include "core/formats/tflite/node_def.h"

#include <algorithm>
#include <protozero/pbf_reader.hpp>

namespace shapescope::tflite {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

std::string integer_list_text(pbf_reader list) {
  constexpr protozero::pbf_tag_type kIntegers = 3;
  Integers numbers;
  while (list.next(kIntegers, pbf_wire_type::length_delimited)) {
    for (const int64_t number : list.get_packed_int64()) numbers.push_back(number);
  }
  return to_string(numbers);
}

// Empty for the kinds that the tensors show anyway: types and shapes.
std::string attribute_value_text(pbf_reader value) {
  if (!value.next()) return "";
  switch (value.tag_and_type()) {
    case tag_and_type(1U, pbf_wire_type::length_delimited):
      return integer_list_text(value.get_message());
    case tag_and_type(2U, pbf_wire_type::length_delimited):
      return value.get_string();
    case tag_and_type(3U, pbf_wire_type::varint):
      return std::to_string(value.get_int64());
    case tag_and_type(4U, pbf_wire_type::fixed32):
      return fmt::format("{}", value.get_float());
    case tag_and_type(5U, pbf_wire_type::varint):
      return value.get_int64() != 0 ? "true" : "false";
    default:
      return "";
  }
}

Attribute attribute_entry(pbf_reader entry) {
  Attribute attribute;
  while (entry.next()) {
    if (entry.tag_and_type() == tag_and_type(1U, pbf_wire_type::length_delimited)) {
      attribute.name = entry.get_string();
    } else if (entry.tag_and_type() == tag_and_type(2U, pbf_wire_type::length_delimited)) {
      attribute.value = attribute_value_text(entry.get_message());
    } else {
      entry.skip();
    }
  }
  return attribute;
}

}  // namespace

std::vector<Attribute> node_def_attributes(std::string_view bytes) {
  constexpr protozero::pbf_tag_type kAttributes = 5;
  std::vector<Attribute> listed;
  try {
    for (pbf_reader node(bytes.data(), bytes.size()); node.next(kAttributes, pbf_wire_type::length_delimited);) {
      Attribute attribute = attribute_entry(node.get_message());
      if (!attribute.value.empty() && !attribute.name.starts_with('_')) listed.push_back(std::move(attribute));
    }
  } catch (const protozero::exception&) {
    return {};
  }
  std::ranges::sort(listed, {}, &Attribute::name);
  return listed;
}

}  // namespace shapescope::tflite
