#include <gtest/gtest.h>

#include "tests/support/networks.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

TEST(TypedShapes, AreReadAsFrameworksPrintThem) {
  const std::pair<const char*, const char*> cases[] = {
      {"torch.Size([1, 3, 224, 224])", "1×3×224×224"},
      {"torch.Size([])", "scalar"},
      {"TensorShape([None, 224, 224, 3])", "?×224×224×3"},
      {"TensorShape([Dimension(None), Dimension(8)])", "?×8"},
      {"<KerasTensor shape=(None, 28, 28), dtype=float32, name=x>", "?×28×28"},
      {"array([  1, 224, 224,   3], dtype=int32)", "1×224×224×3"},
      {"[  1 224 224   3]", "1×224×224×3"},
      {"['batch size', 3, 'height', None]", "batch_size×3×height×?"},
      {"tensor: float32[batch,3,224,224]", "batch×3×224×224"},
      {"tensor<?x3x224x224xf32>", "?×3×224×224"},
      {"{1, 3}", "1×3"},
      {"(5,)", "5"},
      {"\"1,3\"", "1×3"},
      {"1*3*8*8", "1×3×8×8"},
      {"1 x 3 x H x W", "1×3×H×W"},
      {"1,3,640x480", "1×3×640×480"},
      {"-1x3x-1x-1", "?×3×?×?"},
      {"null,3,NULL,none", "?×3×?×?"},
      {"batchx3x224x224", "batch×3×224×224"},
      {"batchx3xheightxwidth", "batch×3×height×width"},
      {"1x3xhxw", "1×3×h×w"},
      {"NX3XHXW", "N×3×H×W"},
      {"batchxmax_lenx768", "batch×max_len×768"},
      {"1xboxesx4", "1×boxes×4"},
      {"x,y,box3", "x×y×box3"},
      {"1x3x32..512x64", "1×3×32..512×64"},
      {"32 .. 512", "32..512"},
  };
  for (const auto& [typed, meant] : cases) EXPECT_EQ(to_string(parse_shape_spec(typed)), meant) << typed;
  for (const char* wrong : {"1xx3", "torch.Size([1, 3]", "[1,3],[2,4]", "1x3x", "1,2.5"})
    EXPECT_NE(test::error_of([&] { parse_shape_spec(wrong); }), "") << wrong;
}

TEST(TypedShapes, OpenSizesAreTiedToNoOther) {
  const std::shared_ptr<const Model> model = test::infer_sample("resnet").model;
  const std::pair<const char*, const char*> cases[] = {{"null,3,null,null", "N×3×H×W"},
                                                       {"image=shape=(None, 3, None, 8), dtype=float32", "N×3×H×8"},
                                                       {"shape=(2, 3, -1, -1)", "2×3×H×W"},
                                                       {"1,3,W,?", "1×3×W×image_3"}};
  for (const auto& [typed, meant] : cases) {
    Bindings bindings;
    bind_input(bindings, *model, typed);
    EXPECT_EQ(test::shape_named(infer(model, bindings), "image"), meant) << typed;
  }
}

}  // namespace
}  // namespace shapescope
