#include "core/formats/onnx/wire.h"

#include <protozero/pbf_reader.hpp>

namespace shapescope::onnx {
namespace {

using protozero::pbf_reader;
using Wire = protozero::pbf_wire_type;

constexpr uint32_t bytes_field(uint32_t number) { return protozero::tag_and_type(number, Wire::length_delimited); }
constexpr uint32_t number_field(uint32_t number) { return protozero::tag_and_type(number, Wire::varint); }

Bytes take_bytes(pbf_reader& reader) {
  const protozero::data_view view = reader.get_view();
  return {view.data(), view.size()};
}

// Repeated numbers may come packed or one by one.
void take_integers(pbf_reader& reader, std::vector<int64_t>& list) {
  if (reader.wire_type() == Wire::varint) return list.push_back(reader.get_int64());
  if (reader.wire_type() != Wire::length_delimited) return reader.skip();
  for (const int64_t number : reader.get_packed_int64()) list.push_back(number);
}

void take_reals(pbf_reader& reader, std::vector<double>& list, bool doubles) {
  if (reader.wire_type() == Wire::fixed32) return list.push_back(reader.get_float());
  if (reader.wire_type() == Wire::fixed64) return list.push_back(reader.get_double());
  if (reader.wire_type() != Wire::length_delimited) return reader.skip();
  const auto append = [&](const auto& packed) { list.insert(list.end(), packed.begin(), packed.end()); };
  doubles ? append(reader.get_packed_double()) : append(reader.get_packed_float());
}

void collect_bytes(Bytes message, uint32_t number, ByteList& list) {
  for (pbf_reader reader(message.data(), message.size()); reader.next(number, Wire::length_delimited);)
    list.push_back(take_bytes(reader));
}

}  // namespace

bool looks_like_model(Bytes bytes) {
  if (!bytes.starts_with('\x08') && !bytes.starts_with('\x12')) return false;
  try {
    for (pbf_reader reader(bytes.data(), bytes.size()); reader.next(); reader.skip()) {
      if (reader.tag_and_type() == bytes_field(7) || reader.tag_and_type() == bytes_field(8)) return true;
      if (reader.tag() > 6) return false;
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return false;
}

RawModel parse_model(Bytes bytes) {
  RawModel model;
  for (pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    switch (reader.tag_and_type()) {
      case number_field(1):
        model.ir_version = reader.get_int64();
        break;
      case bytes_field(2):
        model.producer = take_bytes(reader);
        break;
      case bytes_field(3):
        model.producer_version = take_bytes(reader);
        break;
      case bytes_field(6):
        model.description = take_bytes(reader);
        break;
      case bytes_field(7):
        model.graph = take_bytes(reader);
        break;
      case bytes_field(8):
        model.opsets.push_back(take_bytes(reader));
        break;
      case bytes_field(14):
        model.metadata.push_back(take_bytes(reader));
        break;
      case bytes_field(25):
        model.functions.push_back(take_bytes(reader));
        break;
      default:
        reader.skip();
    }
  }
  return model;
}

RawGraph parse_graph(Bytes bytes, const std::function<void(const char*)>& passed) {
  RawGraph graph;
  for (pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    passed(reader.data().data());
    switch (reader.tag_and_type()) {
      case bytes_field(1):
        graph.nodes.push_back(take_bytes(reader));
        break;
      case bytes_field(5):
        graph.tensors.push_back(take_bytes(reader));
        break;
      case bytes_field(11):
        graph.inputs.push_back(take_bytes(reader));
        break;
      case bytes_field(12):
        graph.outputs.push_back(take_bytes(reader));
        break;
      case bytes_field(13):
        graph.stored_shapes.push_back(take_bytes(reader));
        break;
      case bytes_field(15):
        graph.sparse_tensors.push_back(take_bytes(reader));
        break;
      default:
        reader.skip();
    }
  }
  return graph;
}

RawFunction parse_function(Bytes bytes) {
  RawFunction function;
  for (pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    switch (reader.tag_and_type()) {
      case bytes_field(1):
        function.name = take_bytes(reader);
        break;
      case bytes_field(4):
        function.body.inputs.push_back(take_bytes(reader));
        break;
      case bytes_field(5):
        function.body.outputs.push_back(take_bytes(reader));
        break;
      case bytes_field(7):
        function.body.nodes.push_back(take_bytes(reader));
        break;
      case bytes_field(9):
        function.opsets.push_back(take_bytes(reader));
        break;
      case bytes_field(10):
        function.domain = take_bytes(reader);
        break;
      case bytes_field(11):
        function.default_attributes.push_back(take_bytes(reader));
        break;
      case bytes_field(13):
        function.overload = take_bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
  return function;
}

RawAttribute parse_attribute(Bytes bytes) {
  RawAttribute attribute{.whole = bytes};
  for (pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    const uint32_t number = reader.tag();
    if ((number >= RawAttribute::kReal && number <= RawAttribute::kTexts) || number == RawAttribute::kType ||
        number == RawAttribute::kSparseTensor) {
      attribute.field = number;
    }
    switch (reader.tag_and_type()) {
      case bytes_field(1):
        attribute.name = take_bytes(reader);
        break;
      case protozero::tag_and_type(RawAttribute::kReal, Wire::fixed32):
        attribute.real = reader.get_float();
        break;
      case number_field(RawAttribute::kInteger):
        attribute.integer = reader.get_int64();
        break;
      case bytes_field(RawAttribute::kText):
      case bytes_field(RawAttribute::kTensor):
      case bytes_field(RawAttribute::kGraph):
      case bytes_field(RawAttribute::kType):
      case bytes_field(RawAttribute::kSparseTensor):
        attribute.payload = take_bytes(reader);
        break;
      case bytes_field(21):
        attribute.reference = take_bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
  return attribute;
}

std::vector<int64_t> RawAttribute::integers() const {
  std::vector<int64_t> list;
  list.reserve(4);
  for (pbf_reader reader(whole.data(), whole.size()); reader.next(kIntegers);) take_integers(reader, list);
  return list;
}

std::vector<double> RawAttribute::reals() const {
  std::vector<double> list;
  for (pbf_reader reader(whole.data(), whole.size()); reader.next(kReals);) take_reals(reader, list, false);
  return list;
}

ByteList RawAttribute::texts() const {
  ByteList list;
  collect_bytes(whole, kTexts, list);
  return list;
}

void parse_node(Bytes bytes, RawNode& node) {
  node.name = node.op = node.domain = node.overload = {};
  node.inputs.clear();
  node.outputs.clear();
  node.attributes.clear();
  for (pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    switch (reader.tag_and_type()) {
      case bytes_field(1):
        node.inputs.push_back(take_bytes(reader));
        break;
      case bytes_field(2):
        node.outputs.push_back(take_bytes(reader));
        break;
      case bytes_field(3):
        node.name = take_bytes(reader);
        break;
      case bytes_field(4):
        node.op = take_bytes(reader);
        break;
      case bytes_field(5):
        node.attributes.push_back(parse_attribute(take_bytes(reader)));
        break;
      case bytes_field(7):
        node.domain = take_bytes(reader);
        break;
      case bytes_field(8):
        node.overload = take_bytes(reader);
        break;
      default:
        reader.skip();
    }
  }
}

void parse_node_outputs(Bytes bytes, ByteList& outputs) { collect_bytes(bytes, 2, outputs); }

RawTensor parse_tensor(Bytes bytes) {
  RawTensor tensor{.whole = bytes};
  for (pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
    switch (reader.tag_and_type()) {
      case number_field(1):
      case bytes_field(1):
        take_integers(reader, tensor.sizes);
        break;
      case number_field(2):
        tensor.element = reader.get_int32();
        break;
      case bytes_field(8):
        tensor.name = take_bytes(reader);
        break;
      case bytes_field(9):
        tensor.raw = take_bytes(reader);
        break;
      case bytes_field(13):
        tensor.external.push_back(take_bytes(reader));
        break;
      default:
        reader.skip();
    }
  }
  return tensor;
}

std::vector<int64_t> RawTensor::integers() const {
  std::vector<int64_t> list;
  for (pbf_reader reader(whole.data(), whole.size()); reader.next();) {
    reader.tag() == 5 || reader.tag() == 7 || reader.tag() == 11 ? take_integers(reader, list) : reader.skip();
  }
  return list;
}

std::vector<double> RawTensor::reals() const {
  std::vector<double> list;
  for (pbf_reader reader(whole.data(), whole.size()); reader.next();) {
    reader.tag() == 4 || reader.tag() == 10 ? take_reals(reader, list, reader.tag() == 10) : reader.skip();
  }
  return list;
}

RawTensor parse_sparse_tensor(Bytes bytes) {
  ByteList values;
  collect_bytes(bytes, 1, values);
  const RawTensor stored = parse_tensor(values.empty() ? Bytes() : values[0]);
  RawTensor tensor{stored.name, stored.element};
  for (pbf_reader reader(bytes.data(), bytes.size()); reader.next(3);) take_integers(reader, tensor.sizes);
  return tensor;
}

}  // namespace shapescope::onnx
