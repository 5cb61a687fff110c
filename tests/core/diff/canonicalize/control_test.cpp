#include "core/graph/control.h"
#include "tests/core/diff/canonicalize/canonical_net.h"

namespace shapescope::diff {
namespace {

class ControlPass : public CanonicalNet {
 protected:
  ValueId truth(bool value) {
    return builder().add_constant("", constant_tensor(ElementType::kBool, {}, Scalars{Scalar(Dim(value ? 1 : 0))}));
  }

  // tanh(x) if the condition holds, and otherwise relu(x).
  void branch(ValueId condition, ValueId x) {
    add("branch", Map{Unary::kIdentity}, {condition});
    const auto owner = static_cast<LayerId>(builder().model().layers.size()) - 1;
    const auto body = [&](const std::string& function) {
      const GraphId inner = builder().add_subgraph(owner, function);
      const ValueId result = builder().add_value(function, inner);
      builder().add_step(builder().add_layer(function, "Map", {x}, {result}, inner), Map{kind_named<Unary>(function)});
      builder().add_output(result, inner);
      return inner;
    };
    const Branch both{body("tanh"), body("relu")};
    builder().layer(owner).steps[0].operation = both;
  }
};

TEST_F(ControlPass, ACertainBranchTakesThePlaceOfItsStep) {
  const ValueId x = input("1,6");
  branch(truth(true), x);
  EXPECT_EQ(canonical(), "tanh(input)");
}

TEST_F(ControlPass, AnyOtherIsUnknownUnlessBodiesAreOpened) {
  const ValueId x = input("1,6");
  branch(input("1", {.type = ElementType::kBool}), x);
  canonical();
  EXPECT_EQ(last_node().kind, CanonicalNode::Kind::kUnknown);
  EXPECT_EQ(canonical({.opens_bodies = true}), "branch(input, tanh(input), relu(input))");
}

}  // namespace
}  // namespace shapescope::diff
