#include "app/gui/shapes/commands.h"

namespace shapescope::gui::shapes {

SetFolding toggle_block(const Document& document, EntryId block) {
  SetFolding command{*document.folding};
  command.folding.open[block].flip();
  return command;
}

SetFolding set_all_blocks(const Document& document, bool open) {
  return {{figures::uniform_folding(document.outline(), open).open, document.folding->show_auxiliary}};
}

SetFolding toggle_auxiliary(const Document& document) {
  return {{document.folding->open, !document.folding->show_auxiliary}};
}

}  // namespace shapescope::gui::shapes
