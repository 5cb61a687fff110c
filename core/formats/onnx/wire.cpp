#include "core/formats/onnx/wire.h"

#include "core/formats/common/protobuf.h"

namespace shapescope::onnx {
namespace {

using protobuf::bytes_field;
using protobuf::FieldCursor;
using protobuf::integer_field;

void collect_bytes(Bytes message, protobuf::Tag tag, ByteList& list) {
  for (FieldCursor field(message); field.next();) {
    if (field.key() == bytes_field(tag)) list.push_back(field.bytes());
  }
}

}  // namespace

bool looks_like_model(Bytes bytes) {
  if (!bytes.starts_with('\x08') && !bytes.starts_with('\x12')) return false;
  try {
    for (FieldCursor field(bytes); field.next();) {
      if (field.key() == bytes_field(7) || field.key() == bytes_field(8)) return true;
      if (field.tag() > 6) return false;
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return false;
}

RawModel parse_model(Bytes bytes) {
  RawModel model;
  for (FieldCursor field(bytes); field.next();) {
    switch (field.key()) {
      case integer_field(1):
        model.ir_version = field.integer();
        break;
      case bytes_field(2):
        model.producer = field.bytes();
        break;
      case bytes_field(3):
        model.producer_version = field.bytes();
        break;
      case bytes_field(6):
        model.description = field.bytes();
        break;
      case bytes_field(7):
        model.graph = field.bulk();
        break;
      case bytes_field(8):
        model.opsets.push_back(field.bytes());
        break;
      case bytes_field(14):
        model.metadata.push_back(field.bytes());
        break;
      case bytes_field(25):
        model.functions.push_back(field.bulk());
        break;
      default:
        break;
    }
  }
  return model;
}

RawGraph parse_graph(Bytes bytes, const std::function<void(const char*)>& passed) {
  RawGraph graph;
  for (FieldCursor field(bytes); field.next();) {
    passed(field.place());
    switch (field.key()) {
      case bytes_field(1):
        graph.nodes.push_back(field.bulk());
        break;
      case bytes_field(5):
        graph.tensors.push_back(field.bulk());
        break;
      case bytes_field(11):
        graph.inputs.push_back(field.bytes());
        break;
      case bytes_field(12):
        graph.outputs.push_back(field.bytes());
        break;
      case bytes_field(13):
        graph.stored_shapes.push_back(field.bytes());
        break;
      case bytes_field(15):
        graph.sparse_tensors.push_back(field.bytes());
        break;
      default:
        break;
    }
  }
  return graph;
}

RawFunction parse_function(Bytes bytes) {
  RawFunction function;
  for (FieldCursor field(bytes); field.next();) {
    switch (field.key()) {
      case bytes_field(1):
        function.name = field.bytes();
        break;
      case bytes_field(4):
        function.body.inputs.push_back(field.bytes());
        break;
      case bytes_field(5):
        function.body.outputs.push_back(field.bytes());
        break;
      case bytes_field(7):
        function.body.nodes.push_back(field.bulk());
        break;
      case bytes_field(9):
        function.opsets.push_back(field.bytes());
        break;
      case bytes_field(10):
        function.domain = field.bytes();
        break;
      case bytes_field(11):
        function.default_attributes.push_back(field.bytes());
        break;
      case bytes_field(13):
        function.overload = field.bytes();
        break;
      default:
        break;
    }
  }
  return function;
}

RawAttribute parse_attribute(Bytes bytes) {
  RawAttribute attribute{.whole = bytes};
  for (FieldCursor field(bytes); field.next();) {
    const uint32_t number = field.tag();
    if ((number >= RawAttribute::kReal && number <= RawAttribute::kTexts) || number == RawAttribute::kType ||
        number == RawAttribute::kSparseTensor) {
      attribute.field = number;
    }
    switch (field.key()) {
      case bytes_field(1):
        attribute.name = field.bytes();
        break;
      case protobuf::float_field(RawAttribute::kReal):
        attribute.real = static_cast<float>(field.real());
        break;
      case integer_field(RawAttribute::kInteger):
        attribute.integer = field.integer();
        break;
      case bytes_field(RawAttribute::kTensor):
      case bytes_field(RawAttribute::kGraph):
        attribute.payload = field.bulk();
        break;
      case bytes_field(RawAttribute::kText):
      case bytes_field(RawAttribute::kType):
      case bytes_field(RawAttribute::kSparseTensor):
        attribute.payload = field.bytes();
        break;
      case bytes_field(21):
        attribute.reference = field.bytes();
        break;
      default:
        break;
    }
  }
  return attribute;
}

std::vector<int64_t> RawAttribute::integers() const {
  std::vector<int64_t> list;
  list.reserve(4);
  for (FieldCursor field(whole); field.next(kIntegers);) field.append_integers(list);
  return list;
}

std::vector<double> RawAttribute::reals() const {
  std::vector<double> list;
  for (FieldCursor field(whole); field.next(kReals);) field.append_reals(list);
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
  node.metadata.clear();
  for (FieldCursor field(bytes); field.next();) {
    switch (field.key()) {
      case bytes_field(1):
        node.inputs.push_back(field.bytes());
        break;
      case bytes_field(2):
        node.outputs.push_back(field.bytes());
        break;
      case bytes_field(3):
        node.name = field.bytes();
        break;
      case bytes_field(4):
        node.op = field.bytes();
        break;
      case bytes_field(5):
        node.attributes.push_back(parse_attribute(field.bulk()));
        break;
      case bytes_field(7):
        node.domain = field.bytes();
        break;
      case bytes_field(8):
        node.overload = field.bytes();
        break;
      case bytes_field(9):
        node.metadata.push_back(field.bytes());
        break;
      default:
        break;
    }
  }
}

void parse_node_outputs(Bytes bytes, ByteList& outputs) { collect_bytes(bytes, 2, outputs); }

RawTensor parse_tensor(Bytes bytes) {
  RawTensor tensor{.whole = bytes};
  for (FieldCursor field(bytes); field.next();) {
    switch (field.key()) {
      case integer_field(1):
      case bytes_field(1):
        field.append_integers(tensor.sizes);
        break;
      case integer_field(2):
        tensor.element = static_cast<int32_t>(field.integer());
        break;
      case bytes_field(8):
        tensor.name = field.bytes();
        break;
      case bytes_field(9):
        tensor.raw = field.bulk();
        break;
      case bytes_field(13):
        tensor.external.push_back(field.bytes());
        break;
      default:
        break;
    }
  }
  return tensor;
}

std::vector<int64_t> RawTensor::integers() const {
  std::vector<int64_t> list;
  for (FieldCursor field(whole); field.next();) {
    if (field.tag() == 5 || field.tag() == 7 || field.tag() == 11) field.append_integers(list);
  }
  return list;
}

std::vector<double> RawTensor::reals() const {
  std::vector<double> list;
  for (FieldCursor field(whole); field.next();) {
    if (field.tag() == 4 || field.tag() == 10) field.append_reals(list, /*doubles=*/field.tag() == 10);
  }
  return list;
}

RawTensor parse_sparse_tensor(Bytes bytes) {
  const protobuf::Message sparse(bytes);
  const RawTensor values = parse_tensor(sparse.text(1));
  return {
      .name = values.name, .element = values.element, .sizes = sparse.integers(3), .whole = bytes, .is_sparse = true};
}

std::pair<RawTensor, RawTensor> sparse_parts(const RawTensor& sparse) {
  const protobuf::Message message(sparse.whole);
  return {parse_tensor(message.text(1)), parse_tensor(message.text(2))};
}

}  // namespace shapescope::onnx
