#include "core/builder/changes.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "core/builder/catalogue.h"
#include "core/support/os/file.h"
#include "core/support/ranges.h"
#include "core/support/text.h"
#include "tests/support/testing.h"

namespace shapescope::builder {
namespace {

// A text that is changed step by step.
struct Building {
  explicit Building(std::string_view text = blank_network()) : network(read_network(std::string(text))) {}

  Building& operator()(const NetworkChange& change) {
    ChangedText changed = apply_change(network, bindings, change);
    network = read_network(std::move(changed.text));
    bindings = std::move(changed.bindings);
    chosen = changed.row;
    return *this;
  }
  Building& add(const std::string& offer) { return (*this)(AddLayer{chosen, offer}); }
  Building& set(const std::string& name, const std::string& value) { return (*this)(SetArgument{chosen, name, value}); }
  Building& at(std::string_view name) {
    chosen = row(name);
    return *this;
  }
  int row(std::string_view name) const {
    return static_cast<int>(ranges::find(network.rows, name, &ListedLayer::name) - network.rows.begin());
  }
  // The output's shape, or the first error.
  std::string result() const {
    const Inference inference = infer(network.read.model, bindings);
    const auto error = ranges::find(inference.diagnostics, Severity::kError, &Diagnostic::severity);
    if (error != inference.diagnostics.end()) return "fails: " + error->message;
    return replace_all(shape_text(inference.tensor(inference.model->main().outputs.at(0))), "×", ",");
  }
  testing::AssertionResult has(std::string_view part) const {
    return mentions(network.text, part) ? testing::AssertionSuccess() : testing::AssertionFailure() << network.text;
  }

  TypedNetwork network;
  Bindings bindings;
  int chosen = 0;
};

const Building& built_lenet() {
  static const Building kLeNet = [] {
    Building net;
    net.add("Conv").set("out_channels", "6").set("kernel_size", "5").add("ReLU").add("MaxPool");
    net.add("Conv").set("kernel_size", "5").add("ReLU").add("MaxPool").add("Flatten");
    net.add("Linear").set("out_features", "120").add("ReLU").add("Linear");
    return net;
  }();
  return kLeNet;
}

constexpr std::string_view kTutorial = R"(import torch
import torch.nn as nn
import torch.nn.functional as F

class Net(nn.Module):
	def __init__(self):
		super().__init__()
		self.conv1 = nn.Conv2d(3, 6, 5)   # colour
		self.pool = nn.MaxPool2d(2, 2)
		self.conv2 = nn.Conv2d(in_channels = 6, out_channels = 16,
		                       kernel_size = 5)
		# the classifier
		self.fc1 = nn.Linear(16 * 5 * 5, 120)
		self.fc2 = nn.Linear(120, 10)

	def forward(self, x):
		"""Scores."""
		x = self.pool(F.relu(self.conv1(x)))
		x = self.pool(F.relu(self.conv2(x)))  # 16 maps
		x = x.view(-1, 16 * 5 * 5)
		return self.fc2(F.relu(self.fc1(x)))

net = Net().eval()
images = torch.randn(4, 3, 32, 32)
print(net(images).shape))";

constexpr std::string_view kChain = R"(import torch
from torch.nn import Conv2d, Flatten, Linear, ReLU, Sequential

model = Sequential(
    # features
    Conv2d(1, 4, 3, padding=1),  # keeps the size
    ReLU(),  # bends
    Sequential(Conv2d(4, 4, 3, padding=1, groups=4), ReLU()),
    Flatten(),
    Linear(256, 3)
).eval()
model(torch.zeros((2, 1, 8, 8)))
)";

TEST(Builder, WritesLeNetAsAPersonWould) {
  EXPECT_EQ(built_lenet().network.text, R"(import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1 = nn.Conv2d(1, 6, 5)
        self.relu1 = nn.ReLU()
        self.pool1 = nn.MaxPool2d(2)
        self.conv2 = nn.Conv2d(6, 16, 5)
        self.relu2 = nn.ReLU()
        self.pool2 = nn.MaxPool2d(2)
        self.flatten = nn.Flatten()
        self.fc1 = nn.Linear(400, 120)
        self.relu3 = nn.ReLU()
        self.fc2 = nn.Linear(120, 10)

    def forward(self, x):
        x = self.conv1(x)
        x = self.relu1(x)
        x = self.pool1(x)
        x = self.conv2(x)
        x = self.relu2(x)
        x = self.pool2(x)
        x = self.flatten(x)
        x = self.fc1(x)
        x = self.relu3(x)
        x = self.fc2(x)
        return x


model = Net().eval()
model(torch.rand(1, 1, 32, 32))
)");
}

TEST(Builder, InputSizesFollowUnlessLocked) {
  Building net = built_lenet();
  net(SetInputShape{0, parse_shape_spec("2,3,28,28")});
  EXPECT_TRUE(net.has("torch.rand(2, 3, 28, 28)") && net.has("Conv2d(3, 6, 5)") && net.has("Linear(256, 120)\n"));
  EXPECT_EQ(net.bindings, Bindings{});
  net(LockInputSize{net.row("fc1"), true}).at("conv1").set("padding", "2");
  EXPECT_TRUE(net.has("Conv2d(3, 6, 5, padding=2)") && net.has("Linear(256, 120)  # locked\n"));
  EXPECT_TRUE(net.result().starts_with("fails"));
  EXPECT_TRUE(net(LockInputSize{net.row("fc1"), false}).has("Linear(400, 120)\n"));

  // A mistake that was typed is neither undone nor mended by the way.
  net.at("fc1").set("in_features", "7").set("out_features", "50");
  EXPECT_TRUE(net.has("Linear(7, 50)"));
}

TEST(Builder, KeepsWhatTheUserTyped) {
  const std::string typed = "\xEF\xBB\xBF" + replace_all(kTutorial, "\n", "\r\n");
  Building net(typed);
  net.at("conv2").set("out_channels", "8");
  EXPECT_EQ(net.network.text, replace_all(replace_all(typed, "16 * 5 * 5", "200"), "= 16,", "= 8,"));

  for (const char* place : {"x", "conv1", "relu_1", "view", "fc1"}) {
    Building other(typed);
    other.at(place).add("Tanh");
    EXPECT_EQ(other.network.rows[other.chosen].name, "tanh1") << other.network.text;
    EXPECT_EQ(other(RemoveLayer{other.chosen}).network.text, typed);
  }
}

TEST(Builder, ChangesNestedCalls) {
  Building net(kTutorial);
  EXPECT_TRUE(net(MoveLayer{net.row("relu"), 1}).has("x = F.relu(self.pool(self.conv1(x)))\n"));
  EXPECT_EQ(net.network.rows[net.chosen].name, "relu");
  // The other call of the pooling still needs it.
  EXPECT_TRUE(net(RemoveLayer{net.row("pool")}).has("x = F.relu(self.conv1(x))\n") && net.has("self.pool = "));
  EXPECT_TRUE(net.has("x.view(-1, 2304)") && net.has("Linear(2304, 120)"));
  EXPECT_FALSE(net(RemoveLayer{net.row("pool")}).has("pool"));
  EXPECT_TRUE(net.at("fc2").add("Softmax").has(
      "\t\tx = self.fc2(F.relu(self.fc1(x)))\n\t\tx = self.softmax(x)\n\t\treturn x\n"));
  EXPECT_EQ(net.result(), "4,10");
}

TEST(Builder, ChangesASequential) {
  Building net(kChain);
  EXPECT_TRUE(net.at("0").add("BatchNorm").has("# keeps the size\n    nn.BatchNorm2d(4),\n    ReLU(),"));
  EXPECT_TRUE(net.has("from torch import nn\n"));
  EXPECT_TRUE(net(MoveLayer{net.chosen, 1}).has("size\n    ReLU(),  # bends\n    nn.BatchNorm2d(4),\n"));
  EXPECT_TRUE(net.at("0").set("out_channels", "5").has("Conv2d(5, 5, 3, padding=1, groups=5)") &&
              net.has("Linear(320, 3)"));
  EXPECT_TRUE(net.at("3.0").add("MaxPool").has("groups=5), nn.MaxPool2d(2), ReLU())"));
  EXPECT_TRUE(net.at("5").add("Tanh").has("Linear(80, 3),\n    nn.Tanh()\n)"));
  EXPECT_TRUE(net(RemoveLayer{net.row("3")}).has("(5),\n    Flatten(),\n    Linear(320, 3)"));

  net(AddSkip{.from = net.row("0"), .to = net.row("2"), .concatenates = true});
  EXPECT_TRUE(net.has("        # features\n        self.conv1 = Conv2d(1, 5, 3, padding=1)  # keeps the size\n"));
  EXPECT_TRUE(net.has("x = torch.cat([x, skip], dim=1)") && net.has("Linear(640, 3)"));
  EXPECT_EQ(net.result(), "2,3");
}

TEST(Builder, FillsAnEmptySequentialAndAPastedSession) {
  Building empty("model = nn.Sequential()\nmodel(torch.rand(2, 5))");
  EXPECT_TRUE(empty.add("Linear").add("ReLU").has("nn.Sequential(nn.Linear(5, 10), nn.ReLU())"));
  EXPECT_TRUE(empty(RemoveLayer{1})(RemoveLayer{1}).has("nn.Sequential()"));

  Building pasted(">>> m = nn.Sequential(\n...     nn.Linear(3, 4),\n...     nn.Linear(4, 2),\n... )\n");
  EXPECT_TRUE(pasted.at("0").add("Linear").has("4),\n...     nn.Linear(4, 10),\n...     nn.Linear(10, 2),\n"));
}

TEST(Builder, ABranchFitsItsJoinAndGoesWithIt) {
  Building net = built_lenet();
  net(AddSkip{.from = net.row("pool1"), .to = net.row("pool2"), .has_layer = true});
  EXPECT_TRUE(net.has("branch = self.conv3(x)\n") && net.has("Conv2d(6, 16, 1, stride=3)") &&
              net.has("x = x + branch\n"));
  EXPECT_EQ(net.network.rows[net.chosen].sources, (std::vector{net.row("pool2"), net.row("conv3")}));
  EXPECT_TRUE(net.at("conv3").add("BatchNorm").has("branch = self.bn1(branch)"));
  EXPECT_EQ(net.result(), "1,10");
  EXPECT_EQ(net(RemoveLayer{net.row("add")}).network.text, built_lenet().network.text);
}

TEST(Builder, RefusesWhatPyTorchWouldNotMake) {
  Building net = built_lenet();
  net.at("conv2");
  const std::string_view cases[][3] = {{"groups", "4", "do not both divide into 4 groups"},
                                       {"stride", "2)", "is no value"},
                                       {"stride", "2 # two", "is no value"},
                                       {"stride", "1; import os", "is no value"},
                                       {"out_channels", "many", "'many' is not defined"},
                                       {"out_channels", "", "needs a value"}};
  for (const auto& [name, value, message] : cases) {
    const std::string error =
        test::error_of([&, given = SetArgument{net.chosen, std::string(name), std::string(value)}] { net(given); });
    EXPECT_TRUE(mentions(error, message)) << value << ": " << error;
  }
  EXPECT_TRUE(net.set("padding", "same").set("kernel_size", "3, 5").has("Conv2d(6, 16, (3, 5), padding=\"same\")"));
  EXPECT_TRUE(net.set("padding", "").has("Conv2d(6, 16, (3, 5))"));

  Building loop("class Net(nn.Module):\n def forward(self, x):\n  for _ in range(2): x = x.relu()\n  return x\n");
  EXPECT_TRUE(mentions(test::error_of([&] { loop(RemoveLayer{1}); }), "change the text"));
  EXPECT_TRUE(loop.add("Linear").has("  super().__init__()\n  self.fc1 = nn.LazyLinear(10)\n"));
}

TEST(Builder, WritesWhatIfEditsThatHaveSyntax) {
  const TypedNetwork& network = built_lenet().network;
  const Model& model = *network.read.model;
  const auto edit = [&](const char* name, const char* parameter, const char* value) {
    const Layer& layer = model.layers[model.find_layer(name)];
    return Edit{model.find_layer(name), static_cast<size_t>(&layer.main_step() - layer.steps.data()), parameter, value};
  };
  std::vector<Edit> edits{edit("conv1", "pads_before", "2, 2")};
  EXPECT_FALSE(write_edits(network, {}, edits));
  edits.push_back(edit("conv1", "pads_after", "2, 2"));
  edits.push_back(edit("pool2", "kernel", "3, 3"));
  const std::string padded = write_edits(network, {}, edits).value().text;
  EXPECT_TRUE(edits.empty());
  EXPECT_TRUE(mentions(padded, "6, 5, padding=2)") && mentions(padded, "MaxPool2d(3, stride=2)")) << padded;

  Bindings small;
  bind_input(small, model, "1,1,28,28");
  edits = {edit("fc1", "in_features", "256")};
  const ChangedText mended = write_edits(network, small, edits).value();
  EXPECT_EQ(mended.text, replace_all(replace_all(network.text, "400", "256"), "32, 32", "28, 28"));
  EXPECT_EQ(mended.bindings, Bindings{});
}

NetworkChange random_change(const TypedNetwork& network, std::mt19937& random) {
  const auto below = [&](size_t count) { return static_cast<int>(random() % count); };
  const int row = below(network.rows.size());
  const int kind = below(13);
  if (kind == 0) return RemoveLayer{row};
  if (kind <= 2) return MoveLayer{row, below(2) == 0 ? -1 - below(2) : 1 + below(2)};
  if (kind <= 5) return AddSkip{row - 1 - below(3), row, below(2) == 0, below(2) == 0};
  if (kind == 6) {
    return SetInputShape{
        0, {DimSpec::fixed(2), DimSpec::fixed(1 + below(3)), DimSpec::fixed(20 + below(9)), DimSpec::fixed(24)}};
  }
  constexpr const char* kNames[] = {"out_channels", "out_features", "kernel_size", "stride",
                                    "padding",      "dilation",     "groups"};
  for (int tries = 0; kind <= 9 && tries < 4; ++tries) {
    const char* name = kNames[below(std::size(kNames))];
    if (network.rows[row].setting(name) != nullptr) return SetArgument{row, name, std::to_string(1 + below(4))};
  }
  return AddLayer{row, std::string(layer_offers()[below(layer_offers().size())].name)};
}

// tests/oracles/built_networks.py runs the texts as they stand, and writes what PyTorch gives into their headings.
TEST(Builder, ItsTextsRunInPyTorchAsTheyStand) {
  constexpr int kWalks = 6;
  constexpr int kChangesOfAWalk = 8;
  std::vector<Building> all{Building(), built_lenet()};
  Building each_offer;
  each_offer(SetInputShape{0, parse_shape_spec("2,3,8")});
  for (const LayerOffer& offer : layer_offers()) {
    if (offer.name != "Flatten" && offer.name != "MaxPool") each_offer.add(std::string(offer.name));
  }
  all.push_back(each_offer);
  std::mt19937 random(17);
  for (int walk = 0; walk < kWalks; ++walk) {
    Building net = walk % 3 == 0 ? built_lenet() : Building(walk % 3 == 1 ? kTutorial : kChain);
    for (int made = 0; made < kChangesOfAWalk;) {
      Building next = net;
      if (!test::error_of([&] { next(random_change(net.network, random)); }).empty()) continue;
      // Most mismatches are taken back, so that a walk gets far.
      if (next.result().starts_with("fails") && ++made < kChangesOfAWalk) continue;
      net = std::move(next);
      ++made;
    }
    all.push_back(std::move(net));
  }
  std::string written;
  for (const Building& net : all) {
    const std::string result = net.result();
    written += fmt::format("#> {}\n{}\n", result.starts_with("fails") ? "fails" : result, trimmed(net.network.text));
  }
  if (written == test::file_contents(test::source_path("tests/data/source/built.txt"))) return;
  const std::string path = (std::filesystem::temp_directory_path() / "built.txt").string();
  write_file(path, written);
  ADD_FAILURE() << "The texts or their results have changed. Run tests/oracles/built_networks.py " << path;
}

}  // namespace
}  // namespace shapescope::builder
