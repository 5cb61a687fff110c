#include "core/image/array_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "core/image/image_file.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

using Shapes = std::vector<std::vector<int64_t>>;

TEST(ArrayOrder, IsToldByTheShapeOrLeftOpen) {
  for (const auto& shape : Shapes{{224, 224, 3}, {1, 28, 28, 1}, {1, 7, 3}, {2, 2, 4}, {6, 1, 3}, {480, 640, 13}}) {
    EXPECT_EQ(likely_channel_order(shape), ChannelOrder::kLast) << testing::PrintToString(shape);
  }
  for (const auto& shape : Shapes{{3, 224, 224}, {1, 3, 5, 6}, {1, 28, 28}, {4, 64, 64}, {13, 480, 640}}) {
    EXPECT_EQ(likely_channel_order(shape), ChannelOrder::kFirst) << testing::PrintToString(shape);
  }
  for (const auto& shape : Shapes{{3, 9, 3}, {3, 4, 4}, {1, 1, 4, 4}, {64, 56, 56}, {512, 4, 4}, {1, 1, 1280}}) {
    EXPECT_EQ(likely_channel_order(shape), std::nullopt) << testing::PrintToString(shape);
  }
}

TEST(ArrayOrder, IsWrittenBackAsNumpyWroteIt) {
  for (const char* name : {"planes.npy", "batch.npy", "batch_of_planes.npy"}) {
    const std::string bytes = test::file_contents(test::source_path("tests/data/images/") + name);
    ImageDetails details;
    const Image image = decode_image(bytes, &details);
    EXPECT_EQ(encode_image("out.npy", image, details.channel_axis, details.order).bytes, bytes) << name;
  }
}

TEST(ArrayOrder, AnAmbiguousArrayNeedsAnOrderOrItsChannels) {
  Image image(4, 9, 3, ElementType::kUint8);
  std::fill_n(image.row<uint8_t>(0), image.byte_count(), 0);
  const std::string bytes = encode_image("out.npy", image, true, {.channels = ChannelOrder::kFirst}).bytes;
  EXPECT_THROW(decode_image(bytes), AmbiguousArray);
  EXPECT_EQ(decode_image(bytes, nullptr, {.order = ChannelOrder::kFirst}).height(), 9);
  EXPECT_EQ(decode_image(bytes, nullptr, {.order = ChannelOrder::kLast}).height(), 3);
  EXPECT_EQ(decode_image(bytes, nullptr, {.channels = 3}).height(), 9);
}

}  // namespace
}  // namespace shapescope
