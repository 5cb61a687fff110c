#include <gtest/gtest.h>

#include <filesystem>

#include "core/analysis/cost.h"
#include "core/run/array_files.h"
#include "core/run/inputs.h"
#include "core/support/zip_writer.h"
#include "tests/core/formats/tensorflow/fixtures.h"
#include "tests/support/values.h"

namespace shapescope::tensorflow {
namespace {

using test::contains;
using test::error_of;

ValueId value_of_port(const Model& model, std::string_view name, bool is_input) {
  const EntryPoints& offered = model.entry_points;
  if (offered.all.empty()) return model.find_value(name);
  const std::vector<Port>& ports = is_input ? offered.all[offered.chosen].inputs : offered.all[offered.chosen].outputs;
  const auto port = ranges::find(ports, name, &Port::name);
  return port == ports.end() ? kNoValue : model.find_value(port->tensor);
}

std::vector<std::string> names_in(const Model& model, const ValueIds& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const ValueId value : values) names.push_back(model.values[value].name);
  return names;
}

TEST(TensorFlowModels, HaveTheShapesAndValuesThatTensorFlowGave) {
  const SavedFiles files;
  ASSERT_GT(files.runs.size(), 25U);
  for (const std::string& name : files.runs) {
    SCOPED_TRACE(name);
    const std::vector<std::string_view> parts = split(std::string_view(name).substr(name.find('/') + 1), '@');
    const auto model = files.read(parts[0], parts[1]);
    RunRequest request;
    ValueArrays expected;
    Bindings bindings{.ignore_declared = true};
    for (const auto& [key, array] : read_npz(test::file_contents(files.path(name)))) {
      const bool is_input = key.starts_with("in/");
      const ValueId value = value_of_port(*model, key.substr(key.find('/') + 1), is_input);
      ASSERT_NE(value, kNoValue) << key;
      if (is_input) {
        request.inputs[value] = fed_input(*model, value, array);
        for (const int64_t size : array.sizes())
          bindings.inputs[model->values[value].name].push_back(DimSpec::fixed(size));
      } else {
        request.wanted.push_back(value);
        expected[value] = array;
      }
    }
    const Inference inference = infer(model, bindings);
    // That graph's labels are left open.
    if (parts[0] != "trained.meta") EXPECT_EQ(messages_of(inference), "");
    for (const auto& [value, array] : expected)
      EXPECT_EQ(inference.tensor(value).shape, shape_from(array.sizes())) << model->values[value].name;
    if (parts[1] == "assign_in_loop") {
      EXPECT_PRED2(contains, error_of([&] { run(model, request); }), "only its shapes are known");
      continue;
    }
    for (const auto& [value, array] : run(model, request))
      EXPECT_EQ(test::mismatch(array, expected[value], 1e-5), "") << model->values[value].name;
  }
}

TEST(TensorFlowModels, KeepOpenSizesThroughLoops) {
  const SavedFiles files;
  EXPECT_EQ(shape_named(infer(files.read("recurrent.pb")), "out/y:0"), "N×T×4");
  EXPECT_EQ(shape_named(infer(files.read("keras2")), "Identity:0"), "N×L×3");
  EXPECT_EQ(shape_named(infer(files.read("keras3")), "Identity:0"), "N×L×3");
  EXPECT_EQ(shape_named(infer(files.read("functions", "control")), "Identity_1:0"), "x_N×ids_N×3");
  EXPECT_TRUE(infer(files.read("keras2")).constraints.unchecked().empty());
  const Inference grown = infer(files.read("functions", "grow"));
  EXPECT_EQ(shape_named(grown, "Identity_1:0"), "N×3");
  EXPECT_EQ(shape_named(infer_with(grown.model, {"2001,3"}), "Identity:0"), "3001×3");
}

TEST(TensorFlowModels, ShowTheServingFunctionWithItsCallsInPlace) {
  const SavedFiles files;
  const auto model = files.read("functions");
  EXPECT_EQ(model->entry_points.all.size(), 5U);
  EXPECT_EQ(names_in(*model, model->main().inputs), std::vector<std::string>{"serving_default_x:0"});
  const LayerId second = model->find_layer("StatefulPartitionedCall_1/matmul");
  ASSERT_NE(second, kNoLayer);
  EXPECT_EQ(model->layers[second].graph, kMainGraph);
  EXPECT_EQ(model->modules[model->layers[second].module].path, "StatefulPartitionedCall_1");
  EXPECT_EQ(model->values[model->layers[second].inputs[1]].name, "kernel:0");

  const Inference inference = infer(model);
  EXPECT_EQ(shape_named(inference, "StatefulPartitionedCall_1/matmul/ReadVariableOp:0"), "3×3");
  // The kernel counts once, and the captured constant has 60 elements.
  EXPECT_EQ(costs_of(inference).total.parameters, Dim(69));
  const Inference broken = infer_with(model, {"x=2,4"});
  EXPECT_EQ(broken.diagnostics.back().layer, model->find_layer("StatefulPartitionedCall/matmul"));
}

TEST(TensorFlowModels, LeaveOutWhatOnlyTrains) {
  const SavedFiles files;
  const auto served = files.read("trained");
  const auto unsigned_graph = files.read("trained.meta");
  EXPECT_EQ(names_in(*served, served->main().inputs), std::vector<std::string>{"x:0"});
  EXPECT_EQ(names_in(*unsigned_graph, unsigned_graph->main().outputs),
            (std::vector<std::string>{"loss:0", "out/scores:0"}));
  for (const auto& model : {served, unsigned_graph}) {
    EXPECT_EQ(costs_of(infer(model)).total.parameters, Dim(18 + 54));
    for (const Layer& layer : model->layers) {
      for (const char* word : {"gradients", "Adam", "save", "f_count"})
        EXPECT_FALSE(contains(layer.name, word)) << layer.name;
    }
  }
}

TEST(TensorFlowModels, GatherVersionOnesControlFlowIntoLayers) {
  const SavedFiles files;
  const auto model = files.read("conditionals.pb");
  const LayerId first = model->find_layer("cond");
  ASSERT_NE(first, kNoLayer);
  EXPECT_EQ(names_in(*model, model->layers[first].outputs),
            (std::vector<std::string>{"cond/Merge:0", "cond/Merge_1:0"}));
  EXPECT_EQ(shape_named(infer(model), "out/c:0"), "N×4");
  // More than 2 rows are cut to 2, and others get one more.
  const Inference open = infer(model);
  const Dim rows = (*open.tensor(model->find_value("out/by_size:0")).shape)[0];
  for (const int64_t size : {1, 2, 3, 9})
    EXPECT_EQ(evaluate(rows, [&](const std::string&) { return size; }), size > 2 ? 2 : size + 1);
  // Once it is bound, the predicate is data.
  Bindings bindings;
  bindings.inputs["training:0"] = {};
  EXPECT_EQ(shape_named(infer(model, bindings), "out/c:0"), "N×?");
}

TEST(TensorFlowModels, LetABiasFollowTheEditedWidthOfItsLayer) {
  const auto model = read_model(test::source_path("assets/models/segmenter.pb"));
  const auto last = ranges::find_if(
      model->layers, [](const Layer& layer) { return layer.op == "Conv2D" && contains(layer.name, "classes"); });
  ASSERT_NE(last, model->layers.end());
  const Inference edited =
      infer(model, {}, {{static_cast<LayerId>(last - model->layers.begin()), 0, "out_channels", "5"}});
  EXPECT_FALSE(edited.has_error()) << messages_of(edited);
  EXPECT_EQ(shape_named(edited, "Identity:0"), "1×H×W×5");
}

TEST(TensorFlowModels, OpenWithoutTheirVariables) {
  const SavedFiles files;
  std::filesystem::resize_file(files.path("trained/variables/variables.data-00000-of-00001"), 10);
  EXPECT_PRED2(contains, messages_of(infer(files.read("trained"))), "data-00000-of-00001 is cut short");
  files.write("trained/variables/variables.index", "nothing like an index");
  EXPECT_PRED2(contains, messages_of(infer(files.read("trained/saved_model.pb"))), "index is cut short or damaged");
  const Inference alone = infer(read_model_bytes(test::file_contents(files.path("trained/saved_model.pb"))));
  EXPECT_PRED2(contains, messages_of(alone), "variables/variables.index is missing");
  EXPECT_EQ(shape_named(alone, "out/scores:0"), "N×3");
}

std::string zipped_with_prefix(const SavedFiles& files, std::string_view prefix) {
  std::vector<std::pair<std::string, std::string>> members;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(files.path())) {
    const std::string name = entry.path().lexically_relative(files.path()).generic_string();
    if (entry.is_regular_file() && name.starts_with(prefix))
      members.emplace_back(name, test::file_contents(entry.path().string()));
  }
  return zip_archive_of(members);
}

TEST(TensorFlowModels, OpenInZipArchivesWithTheirValues) {
  const SavedFiles files;
  for (const auto& [prefix, tensor] : {std::pair("trained/", "conv/kernel:0"), {"trained.", "dense/kernel:0"}}) {
    const auto model = read_model_bytes(zipped_with_prefix(files, prefix));
    EXPECT_EQ(
        test::mismatch(read_constant(model->values[model->find_value(tensor)]),
                       read_constant(files.read("trained")->values[files.read("trained")->find_value(tensor)]), 0),
        "");
  }
  EXPECT_EQ(messages_of(infer(read_model_bytes(zipped_with_prefix(files, "checkpoints/older")))).find("missing"),
            std::string::npos);
}

TEST(TensorFlowCheckpoints, OpenByEachOfTheirNames) {
  const SavedFiles files;
  for (const char* name : {"checkpoints", "checkpoints/checkpoint", "checkpoints/ckpt-1", "checkpoints/older.index",
                           "checkpoints/older.data-00000-of-00001", "single.ckpt", "sliced"}) {
    SCOPED_TRACE(name);
    const auto model = files.read(name);
    const auto kernel =
        ranges::find_if(model->layers, [](const Layer& layer) { return layer.name.starts_with("kernel"); });
    ASSERT_NE(kernel, model->layers.end());
    const Array values = read_constant(model->values[kernel->inputs[0]]);
    EXPECT_EQ(values.sizes(), (Integers{2, 3}));
    EXPECT_EQ(values.real_at(5), 5);
    const bool has_objects = contains(name, "checkpoints");
    EXPECT_EQ(ranges::count(kernel->attributes, "dense/w", &Attribute::value), has_objects ? 1 : 0);
    EXPECT_EQ(contains(messages_of(infer(model)), "stored in slices"), !has_objects);
  }
  std::filesystem::remove(files.path("checkpoints/checkpoint"));
  EXPECT_PRED2(contains, error_of([&] { files.read("checkpoints"); }), "holds 2 TensorFlow checkpoints");
  EXPECT_PRED2(contains, messages_of(infer(files.read("trained.index"))), "open trained.meta");
  std::filesystem::remove(files.path("sliced.index"));
  EXPECT_PRED2(contains, error_of([&] { files.read("sliced.data-00000-of-00001"); }), "sliced.index, which is missing");
}

}  // namespace
}  // namespace shapescope::tensorflow
