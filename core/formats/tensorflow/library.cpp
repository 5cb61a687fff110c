#include "core/formats/tensorflow/library.h"

#include "core/support/text.h"

namespace shapescope::tensorflow {

Library::Library(const protobuf::Message& graph, const protobuf::Message& operators, std::stop_token stop)
    : stop_(std::move(stop)) {
  for (const protobuf::Message& definition : operators.messages(1))
    definitions_.emplace(definition.text(1), definition);
  for (const protobuf::Message& library : graph.messages(2)) {
    for (const protobuf::Message& function : library.messages(1)) {
      // The signature comes first, and a search for it would pass over every node.
      protobuf::FieldCursor field(function.bulk());
      if (!field.next(1) || !field.is(protobuf::Wire::length_delimited)) continue;
      const protobuf::Message signature(field.bytes());
      definitions_.insert_or_assign(signature.text(1), signature);
      stored_.insert_or_assign(signature.text(1), function);
    }
  }
}

const protobuf::Message* Library::stored(std::string_view name) const {
  const auto found = stored_.find(name);
  return found == stored_.end() ? nullptr : &found->second;
}

const Function& Library::function(std::string_view name) {
  if (const auto found = read_.find(name); found != read_.end()) return found->second;
  const auto stored = stored_.find(name);
  if (stored == stored_.end()) fail("the graph calls the function '{}', which its library lacks", printable(name));
  const protobuf::Message& signature = definitions_.at(name);
  std::vector<std::string_view> arguments;
  for (const protobuf::Message& argument : signature.messages(2)) arguments.push_back(argument.text(1));
  Function function{read_nodes(arguments, stored->second.messages(3), definitions_, stop_), arguments.size()};

  std::unordered_map<std::string_view, std::string_view> returned;
  for (const auto& [output, tensor] : stored->second.entries(4)) returned.emplace(output, tensor.bytes());
  std::vector<Edge> results;
  for (const protobuf::Message& output : signature.messages(3)) {
    results.push_back(function.list.read_edge(returned[output.text(1)], definitions_));
    if (results.back().node == kNoNode)
      fail("no node of the function '{}' makes its result '{}'", printable(name), printable(output.text(1)));
  }
  function.body = plan_region(function.list, nesting_of(function.list), results, Keep::kAll);
  return read_.emplace(stored->first, std::move(function)).first->second;
}

}  // namespace shapescope::tensorflow
