#include "core/formats/tflite/node_def.h"

#include "core/formats/common/protobuf.h"

namespace shapescope::tflite {
namespace {

// Empty for the kinds that the tensors show anyway: types and shapes.
std::string attribute_value_text(std::string_view value) {
  protobuf::FieldCursor field(value);
  if (!field.next()) return "";
  switch (field.key()) {
    case protobuf::bytes_field(1):
      return to_string(protobuf::Message(field.bytes()).integers(3));
    case protobuf::bytes_field(2):
      return std::string(field.bytes());
    case protobuf::integer_field(3):
      return std::to_string(field.integer());
    case protobuf::float_field(4):
      return fmt::format("{}", static_cast<float>(field.real()));
    case protobuf::integer_field(5):
      return field.integer() != 0 ? "true" : "false";
    default:
      return "";
  }
}

}  // namespace

std::vector<Attribute> node_def_attributes(std::string_view bytes) {
  constexpr protobuf::Tag kAttributes = 5;
  std::vector<Attribute> listed;
  try {
    for (const auto& [name, value] : protobuf::Message(bytes).entries(kAttributes)) {
      Attribute attribute{std::string(name), attribute_value_text(value.bytes())};
      if (!attribute.value.empty() && !attribute.name.starts_with('_')) listed.push_back(std::move(attribute));
    }
  } catch (const protozero::exception&) {
    return {};
  }
  return listed;
}

}  // namespace shapescope::tflite
