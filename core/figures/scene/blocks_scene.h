#pragma once

#include "core/figures/scene/scene.h"

namespace shapescope::figures {

// The textbook picture: each tensor a box, from left to right in rows. A box is as tall and as deep as the tensor's
// spatial sizes, and as thick as its channels.
class BlocksScene final : public Scene {
 public:
  static constexpr int kNoAxis = -1;

  // A tensor, after any activations and normalizations that follow the layer that made it.
  struct Block {
    int node = 0;
    std::vector<int> fused;  // those that follow
    ValueId value = kNoValue;
    int height_axis = kNoAxis;
    int width_axis = kNoAxis;
    int channel_axis = kNoAxis;
    int shape_lines = 1;
    int row = 0;
    bool follows = false;  // it is made from the block before it
    bool has_skips = false;
    std::string tag;  // a letter, if blocks in other rows are made from it
    std::vector<int> tagged_sources;
    Rect room;     // for the box
    Rect caption;  // below it
  };

  // From one block to a later one in its row, over those between. It may come from the last block of the row before.
  struct Skip {
    int from = 0;
    int to = 0;
    double top = 0;
  };

  // Under the blocks of an open scope.
  struct Bracket {
    int node = 0;
    Rect place;
  };

  struct Sides {
    double thickness = 0;
    double height = 0;
    double depth = 0;
    bool known = true;

    // The far face lies this far from the near one.
    Point slant() const { return {depth * 0.5, depth * -0.36}; }
  };

  // What the longest sides stand for.
  struct Scale {
    double space = 1;
    double channels = 1;
    double features = 1;
  };

  static constexpr double kCaptionLine = 15;
  static constexpr double kTagHeight = 30;

  BlocksScene(const Inference& inference, SceneRequest wanted, const std::stop_token& stop);

  void paint(Painting& painting) const override;
  bool suits(const Inference& inference) const override;

  Scale scale_in(const Inference& inference) const;
  static Sides sides_of(const Inference& inference, const Block& block, const Scale& scale);
  // The lines under a block's shape: what made it, then details.
  std::array<std::string, 3> words_of(const Inference& inference, const Block& block) const;

  std::vector<Block> blocks;
  std::vector<Skip> skips;
  std::vector<Bracket> brackets;
  BandIndex block_index;
  BandIndex skip_index;
  BandIndex bracket_index;

 private:
  using Sources = std::vector<std::vector<int>>;  // by block

  // Null unless the node is a layer.
  const Layer* layer_at(int node) const;
  Sources gather_blocks();
  void choose_axes(const Inference& inference);
  void size_blocks(const Inference& inference, const std::stop_token& stop);
  void fill_rows(const Sources& sources);
  void connect(const Sources& sources);
  double place_row(size_t first, size_t end, double top, std::span<Skip> row_skips);
  double add_brackets(size_t first, size_t end, double top);
  void place_nodes();

  std::array<int, 3> largest_{-1, -1, -1};  // the blocks that set each part of the scale
};

}  // namespace shapescope::figures
