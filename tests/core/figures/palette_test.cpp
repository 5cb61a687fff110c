#include "core/figures/palette.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace shapescope::figures {

TEST(Palette, KeepsRedForErrors) {
  for (const Palette* palette : {&light_palette(), &dark_palette()}) {
    for (const Color hue : palette->hues) EXPECT_LT(hue.red, 1.75 * std::max(hue.green, hue.blue));
  }
}

}  // namespace shapescope::figures
