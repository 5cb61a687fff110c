#include "core/layout/stored_shape.h"

#include <gtest/gtest.h>

#include "core/layout/placement.h"

namespace shapescope {
namespace {

// Roles are spelled N, C, S for space, T and - for none.
std::vector<AxisRole> roles_spelled(std::string_view letters) {
  std::vector<AxisRole> roles;
  for (const char letter : letters) roles.push_back(static_cast<AxisRole>(std::string_view("-NCST").find(letter)));
  return roles;
}

std::string stored_text(const Shape& shape, std::string_view roles, std::string_view layout) {
  const auto stored = stored_shape({ElementType::kFloat16, shape}, roles_spelled(roles), find_layout(layout));
  return stored ? to_string(stored->shape) + " " + padding_text(stored->padding_share) : "none";
}

TEST(StoredShape, FindsTheAxesByTheirRoles) {
  const Dim height = Dim::symbol("H");
  EXPECT_EQ(stored_text({2, 4, height, 7}, "NCSS", "NC1HWC0"), "2×1×H×7×16 75.0%");
  EXPECT_EQ(stored_text({2, height, 7, 32}, "NSSC", "NC1HWC0"), "2×2×H×7×16 0%");
  EXPECT_EQ(stored_text({2, 24}, "NC", "NC1HWC0"), "2×2×1×1×16 25.0%");
  EXPECT_EQ(stored_text({2, 9, 24}, "NTC", "NCHW"), "2×24×1×9 0%");
  EXPECT_EQ(stored_text({3, 2, 8, 5, 7}, "TNCSS", "NHWC"), "6×5×7×8 0%");
  EXPECT_EQ(stored_text({2, 8, 3, 5, 7}, "NCSSS", "NDC1HWC0"), "2×3×1×5×7×16 50.0%");
  EXPECT_EQ(stored_text({2, 16, 8}, "---", "FRACTAL_NZ"), "2×1×1×16×16 50.0%");
}

TEST(StoredShape, GivesNothingWhereTheLayoutDoesNotApply) {
  EXPECT_EQ(stored_text({2, 4, 5, 7}, "----", "NC1HWC0"), "none");
  EXPECT_EQ(stored_text({2, 8, 3, 5, 7}, "NCSSS", "NC1HWC0"), "none");
  EXPECT_EQ(stored_text({}, "", "FRACTAL_NZ"), "none");
}

TEST(StoredShape, LeavesTheShareOpenWhereASymbolDecidesIt) {
  const Dim channels = Dim::symbol("C");
  EXPECT_TRUE(stored_text({1, channels, 2, 2}, "NCSS", "NC1HWC0").ends_with("varies"));
  EXPECT_EQ(stored_text({1, channels * 16, 2, 2}, "NCSS", "NC1HWC0"), "1×C×2×2×16 0%");
}

TEST(StoredShape, AgreesWithThePlacementOfNumbers) {
  const Integers sizes = {20, 35, 3, 5};
  for (const Layout& layout : all_layouts()) {
    if (layout.named_rank() == 5) continue;
    const Placement placement(sizes, find_layout("NCHW"), layout, ElementType::kInt8);
    const auto stored = stored_shape({ElementType::kInt8, shape_from(sizes)}, roles_spelled("NCSS"), layout);
    ASSERT_TRUE(stored) << layout.name;
    EXPECT_EQ(stored->shape, shape_from(placement.stored_shape())) << layout.name;
    EXPECT_NEAR(*stored->padding_share, placement.padding_share(), 1e-12) << layout.name;
  }
}

}  // namespace
}  // namespace shapescope
