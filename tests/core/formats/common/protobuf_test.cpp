#include "core/formats/common/protobuf.h"

#include <gtest/gtest.h>

#include "core/support/error.h"

namespace shapescope::protobuf {
namespace {

// 1: 5, 2: "ab", 1: packed [6, 7], 3: 1.0f
constexpr std::string_view kSampleMessage(
    "\x08\x05\x12\x02"
    "ab"
    "\x0a\x02\x06\x07\x1d\0\0\x80\x3f",
    15);

TEST(Protobuf, ACursorSkipsWhatIsNotTaken) {
  FieldCursor field(kSampleMessage);
  ASSERT_TRUE(field.next(2));
  EXPECT_EQ(field.bytes().data(), kSampleMessage.data() + 4);
  ASSERT_TRUE(field.next() && field.next());
  EXPECT_EQ(field.key(), float_field(3));
  EXPECT_EQ(field.encoded(), kSampleMessage.substr(11));
  EXPECT_FALSE(field.next());
}

TEST(Protobuf, AMessageJoinsPackedAndPlainNumbersAndHasDefaults) {
  const Message message(kSampleMessage);
  EXPECT_EQ(message.integers(1), (std::vector<int64_t>{5, 6, 7}));
  EXPECT_EQ(message.text(2), "ab");
  EXPECT_EQ(message.real(3), 1);
  EXPECT_EQ(message.integer(2), 0);
  EXPECT_FALSE(message.has(9));
}

TEST(Protobuf, CutFieldsAndLongListsThrow) {
  EXPECT_THROW(Message(kSampleMessage.substr(0, 5)).integer(1), protozero::end_of_buffer_exception);
  FieldCursor field(kSampleMessage.substr(6));
  std::vector<int64_t> list;
  ASSERT_TRUE(field.next());
  EXPECT_THROW(field.append_integers(list, 1), Error);
}

}  // namespace
}  // namespace shapescope::protobuf
