"""ONNX's own operator tests, each with one attribute or small constant changed, as ONNX Runtime runs them."""

import copy
import warnings
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import onnxruntime
from diff_mutations import Mutation, in_child, other_values, outputs_differ
from onnx import AttributeProto, helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases

MOST_TESTS = 5  # of one operator
MOST_FOUND = 2  # for one setting
WORDS = {
    "auto_pad": "NOTSET SAME_UPPER SAME_LOWER VALID",
    "mode": "linear nearest cubic constant reflect edge wrap avg max DCR CRD circular TF IDF",
    "padding_mode": "zeros border reflection",
    "coordinate_transformation_mode": "half_pixel asymmetric align_corners output_half_pixel tf_crop_and_resize",
    "nearest_mode": "floor ceil round_prefer_ceil",
    "keep_aspect_ratio_policy": "stretch not_larger not_smaller",
    "reduction": "none add mul max sum mean",
    "direction": "forward reverse LEFT RIGHT",
    "approximate": "none tanh",
    "activation": "none silu",
    "activations": "Relu Softsign Tanh",
    "case_change_action": "LOWER UPPER NONE",
    "equation": "ij->ji ij->ij ij->j bij,bjk->bki ...ii->... i,j->ij",
    "update_rule": "linear gated delta gated_delta",
}
# Their operands after the first are weights, whose values `diff` does not compare.
WEIGHTED = """Conv ConvTranspose ConvInteger DeformConv CausalConvWithState Gemm MatMul MatMulInteger Einsum LSTM GRU
    RNN BatchNormalization InstanceNormalization GroupNormalization LayerNormalization RMSNormalization""".split()
WEIGHT_PLACES = {"QLinearConv": [3, 8], "QLinearMatMul": [3], "Attention": [1, 2]}
Feeds = dict[str, Any]


def run(model: onnx.ModelProto, feeds: Feeds) -> Any:
    def work() -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        return session.run(None, {each.name: feeds[each.name] for each in model.graph.input})

    return in_child(work)


def with_constants(model: onnx.ModelProto, feeds: Feeds) -> onnx.ModelProto:
    """Its inputs after the first become constants, as they are in a real model."""
    model = copy.deepcopy(model)
    for each in list(model.graph.input)[1:]:
        if isinstance(feeds[each.name], np.ndarray):
            model.graph.initializer.append(numpy_helper.from_array(feeds[each.name], each.name))
            model.graph.input.remove(each)
    return model


def nested(model: onnx.ModelProto, in_function: bool) -> onnx.ModelProto:
    """The same node in a function, or in both branches of an If."""
    model = copy.deepcopy(model)
    node, graph = model.graph.node.pop(), model.graph
    inputs, outputs = [name for name in dict.fromkeys(node.input) if name], [each.name for each in graph.output]
    if in_function:
        model.functions.append(helper.make_function("local", "F", inputs, outputs, [node], model.opset_import))
        model.opset_import.append(helper.make_opsetid("local", 1))
        graph.node.append(helper.make_node("F", inputs, outputs, domain="local"))
        return model
    branches: dict[str, Any] = {}
    for branch in ("then_branch", "else_branch"):
        inner = copy.deepcopy(node)
        inner.output[:] = [name and f"{name}_{branch}" for name in node.output]
        results = [helper.make_value_info(f"{each.name}_{branch}", each.type) for each in graph.output]
        branches[branch] = helper.make_graph([inner], branch, [], results)
    graph.input.append(helper.make_tensor_value_info("which", onnx.TensorProto.BOOL, []))
    graph.node.append(helper.make_node("If", ["which"], outputs, **branches))
    return model


def plain(value: Any) -> Any:
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value.decode() if isinstance(value, bytes) else value


def other_arrays(array: np.ndarray) -> Iterator[np.ndarray]:
    for values in other_values(array.ravel().tolist()):
        try:
            yield np.array(values, array.dtype).reshape(array.shape)
        except OverflowError:
            continue


def values_to_try(node: onnx.NodeProto, name: str, schema: Any, rank: int) -> Iterator[Any]:
    stored = next((each for each in node.attribute if each.name == name), schema.default_value)
    words = WORDS.get(name, "other").split()
    if stored.type == AttributeProto.TENSOR:
        yield from (numpy_helper.from_array(each) for each in other_arrays(numpy_helper.to_array(stored.t)))
    elif stored.type != AttributeProto.UNDEFINED:
        yield from other_values(plain(helper.get_attribute_value(stored)), words)
    elif name == "activations":
        yield from (["Softsign", "Tanh", "Tanh"][:count] for count in (1, 2, 3))
    else:
        lists = [[0], [1], [2] * max(rank - 2, 1), [1] * max(2 * rank - 4, 1), list(range(rank))]
        by_type: dict[int, Any] = {1: [0.3], 2: [0, 1, 2], 3: words, 6: [[0.3]], 7: lists}
        yield from by_type.get(int(schema.type), [])


def with_attribute(model: onnx.ModelProto, attribute: AttributeProto) -> onnx.ModelProto:
    model = copy.deepcopy(model)
    node = model.graph.node[0]
    others = [each for each in node.attribute if each.name != attribute.name]
    del node.attribute[:]
    node.attribute.extend([*others, attribute])
    return model


def mutants(model: onnx.ModelProto, rank: int) -> Iterator[tuple[str, onnx.ModelProto, bool]]:
    """Each with its setting, and whether that was only written out at its default."""
    node = model.graph.node[0]
    version = next(each.version for each in model.opset_import if each.domain == node.domain)
    for name, schema in onnx.defs.get_schema(node.op_type, version, node.domain).attributes.items():
        if schema.default_value.type and all(each.name != name for each in node.attribute):
            yield name, with_attribute(model, schema.default_value), True
        for value in values_to_try(node, name, schema, rank):
            yield name, with_attribute(model, helper.make_attribute(name, value)), False
    for index, tensor in enumerate(model.graph.initializer):
        place, array = list(node.input).index(tensor.name), numpy_helper.to_array(tensor)
        if (
            array.size > 16
            or array.dtype == object
            or node.op_type in WEIGHTED
            or place in WEIGHT_PLACES.get(node.op_type, [])
        ):
            continue
        for other in other_arrays(array):
            mutant = copy.deepcopy(model)
            mutant.graph.initializer[index].CopyFrom(numpy_helper.from_array(other, tensor.name))
            yield f"input{place}", mutant, False


def chosen_tests() -> Iterator[tuple[onnx.ModelProto, Feeds]]:
    """For each operator, those with different sets of attributes and inputs."""
    warnings.simplefilter("ignore")
    seen: set[tuple[Any, ...]] = set()
    counts: Counter[str] = Counter()
    for test in collect_testcases(None):
        model = test.model
        if model is None or not test.data_sets or len(model.graph.node) != 1 or "expanded" in test.name:
            continue
        node = model.graph.node[0]
        key = (node.op_type, len(node.input), len(node.output), *sorted(each.name for each in node.attribute))
        if key in seen or counts[node.op_type] >= MOST_TESTS * (3 if node.op_type == "Resize" else 1):
            continue
        given = zip(model.graph.input, test.data_sets[0][0], strict=False)
        feeds = {each.name: np.asarray(value) if isinstance(value, np.generic) else value for each, value in given}
        for output in model.graph.output:
            if output.type.HasField("tensor_type"):
                output.type.tensor_type.ClearField("shape")
        model.ClearField("producer_name")
        model.graph.name = "g"
        if run(model, feeds) is not None:
            seen.add(key)
            counts[node.op_type] += 1
            yield model, feeds


def mutations() -> Iterator[Mutation]:
    found: Counter[tuple[str, bool, bool]] = Counter()
    for test, feeds in chosen_tests():
        op = test.graph.node[0].op_type
        first = next(iter(feeds.values()), None)
        for model in [test, with_constants(test, feeds)][: 2 if len(feeds) > 1 else 1]:
            expected, original = run(model, feeds), model.SerializeToString()
            if expected is None or outputs_differ(expected, run(model, feeds)):
                continue
            done: set[tuple[str, bool, bool]] = set()
            for name, mutant, is_default in mutants(model, first.ndim if isinstance(first, np.ndarray) else 1):
                key = (f"{op}.{name}", is_default, model is test)
                if key in done or found[key] >= (1 if is_default else MOST_FOUND):
                    continue
                result = run(mutant, feeds)
                if result is None or outputs_differ(expected, result) == is_default:
                    continue
                done.add(key)
                found[key] += 1
                yield Mutation(key[0], original, mutant.SerializeToString(), not is_default)
                if is_default or found[key] > 1 or (model is test and len(feeds) > 1):
                    continue
                for in_function, where in [(True, "in a function"), (False, "in a branch")]:
                    a, b = (nested(each, in_function).SerializeToString() for each in (model, mutant))
                    yield Mutation(f"{key[0]} {where}", a, b)
