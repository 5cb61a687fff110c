#include "core/formats/tensorflow/file_kind.h"

#include <cctype>
#include <protozero/varint.hpp>

#include "core/formats/common/byte_order_mark.h"
#include "core/formats/common/protobuf.h"
#include "core/support/os/paging.h"
#include "core/support/ranges.h"
#include "core/support/text.h"

namespace shapescope::tensorflow {
namespace {

// Takes the first field off a message if it has this tag and holds bytes, of which some may be cut off.
std::optional<std::string_view> take_opening(std::string_view& message, protobuf::Tag tag) {
  page_in(message.substr(0, 1024));
  if (!message.starts_with(static_cast<char>(protobuf::bytes_field(tag)))) return std::nullopt;
  const char* at = message.data() + 1;
  const char* const end = message.data() + message.size();
  try {
    const uint64_t size = protozero::decode_varint(&at, end);
    const std::string_view payload = std::string_view(at, end).substr(0, size);
    message = {at + payload.size(), end};
    return payload;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

std::string_view opening_of(std::string_view message, protobuf::Tag tag) {
  return take_opening(message, tag).value_or("");
}

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

bool is_operator_name(std::string_view name) {
  return !name.empty() && (std::isupper(static_cast<unsigned char>(name[0])) != 0 || name[0] == '_') &&
         ranges::all_of(name, [](char letter) { return is_word_letter(letter) || letter == '>'; });
}

// A node's name, and then its operator.
bool opens_graph(std::string_view graph) {
  std::string_view node = opening_of(graph, 1);
  return take_opening(node, 1) && is_operator_name(opening_of(node, 2));
}

// The list of the operators that it uses, a tag or TensorFlow's version. Core ML has a feature's type there.
bool opens_meta_graph(std::string_view meta_graph) {
  std::optional<std::string_view> info = take_opening(meta_graph, 1);
  if (opens_graph(opening_of(meta_graph, 2))) return true;
  if (!info) return false;
  take_opening(*info, 1);
  if (is_operator_name(opening_of(opening_of(take_opening(*info, 2).value_or(""), 1), 1))) return true;
  const std::string_view tag = opening_of(*info, 4);
  return !tag.empty() && ranges::all_of(tag, is_word_letter);
}

std::string_view without_leading_comments(std::string_view text) {
  for (text = trimmed(text); text.starts_with('#');)
    text = trimmed(text.substr(std::min(text.find('\n'), text.size())));
  return text;
}

}  // namespace

std::optional<Container> binary_container(std::string_view bytes) {
  constexpr std::string_view kSchemaVersion = "\x08\x01";
  if (opens_graph(bytes)) return Container::kGraph;
  if (opens_meta_graph(bytes)) return Container::kMetaGraph;
  if (bytes.starts_with(kSchemaVersion)) bytes.remove_prefix(kSchemaVersion.size());
  if (opens_meta_graph(opening_of(bytes, 2))) return Container::kSavedModel;
  return std::nullopt;
}

std::optional<Container> text_container(std::string_view bytes) {
  const std::string_view text = without_leading_comments(without_byte_order_mark(bytes.substr(0, 1 << 16)));
  const std::string_view field(text.begin(), ranges::find_if(text, [](char each) { return !is_word_letter(each); }));
  std::string_view rest = trimmed(text.substr(field.size()));
  if (field == "saved_model_schema_version" && rest.starts_with(':')) return Container::kSavedModel;
  if (rest.starts_with(':')) rest = trimmed(rest.substr(1));
  if (!rest.starts_with('{') && !rest.starts_with('<')) return std::nullopt;
  if (is_one_of(field, {"node", "library", "versions"})) return Container::kGraph;
  if (is_one_of(field, {"meta_info_def", "graph_def"})) return Container::kMetaGraph;
  if (field == "meta_graphs") return Container::kSavedModel;
  return std::nullopt;
}

}  // namespace shapescope::tensorflow
