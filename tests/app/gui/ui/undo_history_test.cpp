#include "app/gui/ui/undo_history.h"

#include <gtest/gtest.h>

namespace shapescope::gui::ui {
namespace {

TEST(UndoHistory, GoesBackAndForthUntilAChangeDropsTheFuture) {
  UndoHistory<int> history;
  EXPECT_FALSE(history.undo(1) || history.redo(1));
  history.record(1);
  history.record(2);
  EXPECT_EQ(history.undo(3), 2);
  EXPECT_EQ(history.undo(2), 1);
  EXPECT_FALSE(history.can_undo());
  EXPECT_EQ(history.redo(1), 2);
  EXPECT_TRUE(history.can_redo());
  history.record(2);
  EXPECT_FALSE(history.can_redo());
}

TEST(UndoHistory, AGestureIsOneStepUntilItIsUndoneOrAbandoned) {
  UndoHistory<int> history;
  EXPECT_TRUE(history.record(1, 7));
  EXPECT_FALSE(history.record(2, 7));
  EXPECT_TRUE(history.record(3, 8));
  EXPECT_EQ(history.undo(4), 3);
  EXPECT_TRUE(history.record(3, 8));
  history.abandon(3);
  EXPECT_EQ(history.past().size(), 1U);
  EXPECT_TRUE(history.record(3, 8));
  history.abandon(5);
  EXPECT_EQ(history.undo(5), 3);
  EXPECT_EQ(history.undo(3), 1);
}

TEST(UndoHistory, StatesCanBeChangedAndTheOldestForgotten) {
  UndoHistory<int> history;
  for (const int state : {1, 2, 3}) history.record(state);
  history.undo(4);
  history.change_each([](int& state) { state *= 10; });
  history.forget_oldest(1);
  EXPECT_EQ(history.past().front(), 20);
  EXPECT_EQ(history.redo(30), 40);
}

}  // namespace
}  // namespace shapescope::gui::ui
