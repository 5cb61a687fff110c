#pragma once

#include "core/graph/model.h"

namespace shapescope::figures {

using EntryId = int32_t;  // an index into Outline::entries
inline constexpr EntryId kNoEntry = -1;

struct OutlineEntry {
  enum class Kind : uint8_t {
    kLayer,  // holds entries if it has subgraphs
    kScope,  // layers that follow each other under one name scope, pipeline stage or nested model
    kGraph,  // one of several subgraphs of a layer, such as a branch
  };

  Kind kind = Kind::kLayer;
  std::string name;  // of a scope or a graph, without the scopes around it
  LayerId layer = kNoLayer;
  GraphId graph = kMainGraph;  // that a kGraph stands for; else the one that the entry is in
  EntryId parent = kNoEntry;
  EntryId end = 0;  // its descendants are the entries after it and before this one
  int depth = 0;
  int layer_count = 0;     // itself and its descendants, not counting those hidden
  bool auxiliary = false;  // shape arithmetic or a constant
  bool plain = true;       // it holds only arithmetic and activations, as a LayerNorm that is spelled out does
  // Neighbouring blocks with the same operators, and names that differ only in numbers, are repeats: this is number
  // `repeat` of `repeat_count`.
  int repeat = 1;
  int repeat_count = 1;
};

// A model's layers as a tree. It depends on no binding, so it stays as it is while sizes change.
struct Outline {
  std::vector<OutlineEntry> entries;  // each before its descendants, and in execution order
  std::vector<EntryId> entry_of;      // by LayerId
  std::vector<bool> is_static;        // by ValueId: it follows from constants and sizes alone
  std::vector<bool> is_read;          // by ValueId: by some layer, or as a result
  std::string common_scope;           // the innermost that holds the whole model, and so is no block
  int auxiliary_count = 0;
  bool has_blocks = false;

  // Whether it has descendants, and so can be opened.
  bool is_block(EntryId entry) const { return entries[entry].end > entry + 1; }
};

Outline outline_of(const Model& model);

// A scope's or a graph's name, or a layer's without the scopes that the outline shows around it. Not yet printable().
std::string short_name(const Model& model, const Outline& outline, EntryId entry);

// Which parts of an outline are shown.
struct Folding {
  std::vector<bool> open;  // by EntryId
  bool show_auxiliary = false;

  bool operator==(const Folding&) const = default;
};

// A small model is all open. A large one opens from the outside in, and only the first of each run of repeats.
Folding first_folding(const Outline& outline);

Folding uniform_folding(const Outline& outline, bool open);

// For a model that was read again: blocks of the same names stay as they were.
Folding carried_folding(const Model& old_model, const Outline& old_outline, const Folding& old_folding,
                        const Model& model, const Outline& outline);

// Opens the blocks around an entry, and shows what is hidden if the entry is.
void reveal(Folding& folding, const Outline& outline, EntryId entry);

}  // namespace shapescope::figures
