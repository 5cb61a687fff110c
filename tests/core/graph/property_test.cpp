#include <gtest/gtest.h>

#include <random>

#include "core/ops/elementwise.h"
#include "core/ops/join.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slice.h"
#include "core/ops/window.h"
#include "tests/support/networks.h"

namespace shapescope {
namespace {

// Every layer keeps rank 3, so any two tensors can meet.
void add_random_layer(test::Network& network, ValueIds& made, std::mt19937& random) {
  const auto upto = [&](int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % (most - least + 1));
  };
  const Window window{{upto(1, 4)},
                      {upto(1, 3)},
                      {upto(1, 2)},
                      {upto(0, 1)},
                      {upto(0, 2)},
                      static_cast<Padding>(upto(0, 1)),
                      static_cast<WindowRounding>(upto(0, 2))};
  const double scale = static_cast<double>(upto(1, 5)) / 2;
  const Operation choices[] = {
      Convolution{.window = window, .out_channels = upto(1, 2)},
      Convolution{.window = window, .out_channels = 2, .transposed = true},
      Pool{.window = window},
      Slice{{upto(-6, 6)}, {upto(-6, 12)}, {upto(1, 2)}, {upto(0, 3) == 0 ? -2 : upto(1, 2)}},
      Pad{.amounts = {upto(-2, 2), upto(0, 2)}, .axes = {2}},
      Resize{.scales = Argument::reals({&scale, 1}), .axes = {2}},
      Reshape{{0, upto(1, 3), -1}, Reshape::Zero::kCopies},
      Transpose{{0, 2, 1}},
      Concat{upto(1, 2)},
      Elementwise{Binary::kAdd},
  };
  const Operation& operation = choices[random() % std::size(choices)];
  ValueIds inputs{made.back()};
  if (operation.as<Concat>() || operation.as<Elementwise>()) inputs.push_back(made[random() % made.size()]);
  made.push_back(network.add(fmt::format("layer{}", made.size()), operation, inputs));
}

TEST(Inference, SymbolsThenSubstitutionAgreesWithNumbers) {
  std::mt19937 random(4);
  int compared = 0;
  for (int round = 0; round < 400; ++round) {
    test::Network network;
    ValueIds made{network.input("x", "2,C,L")};
    for (int layer = 0; layer < 4; ++layer) add_random_layer(network, made, random);
    const Inference symbolic = network.infer();
    for (int trial = 0; trial < 6; ++trial) {
      const int64_t channels = 1 + static_cast<int64_t>(random() % 4);
      const int64_t length = 1 + static_cast<int64_t>(random() % 24);
      const Inference numeric = network.infer({fmt::format("C={}", channels), fmt::format("L={}", length)});
      if (numeric.has_error()) continue;
      ASSERT_EQ(test::first_error(symbolic), "") << "round " << round;
      for (const ValueId value : made) {
        for (AxisRef axis{value, 0}; axis.axis < 3; ++axis.axis) {
          const auto size =
              evaluate(symbolic.size(axis), [&](const std::string& name) { return name == "C" ? channels : length; });
          if (!symbolic.size(axis).is_known()) continue;
          ASSERT_EQ(size, numeric.size(axis).constant()) << "round " << round << ": " << to_string(symbolic.size(axis));
          ++compared;
        }
      }
    }
  }
  EXPECT_GT(compared, 10'000);
}

}  // namespace
}  // namespace shapescope
