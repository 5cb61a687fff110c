#include <cmath>

#include "core/figures/scene/blocks_scene.h"
#include "core/figures/scene/captions.h"
#include "core/figures/scene/shape_label.h"

namespace shapescope::figures {
namespace {

constexpr double kTagRadius = 8;
constexpr double kRowArrow = 22;
constexpr size_t kShownTags = 3;

// A box as it is drawn: the near face, and how far behind it the far one lies.
struct Solid {
  Rect face;
  Point slant;
  bool known = true;

  Rect hull() const { return face.joined(face.moved(slant)); }
  Point top() const { return Point{face.center().x, face.y} + slant * 0.5; }
  // The middle of the side that shows height and width.
  Point side() const { return Point{face.right(), face.center().y} + slant * 0.5; }
};

class BlocksPainter {
 public:
  BlocksPainter(const BlocksScene& scene, Painting& painting)
      : scene_(scene), painting_(painting), palette_(painting.palette), scale_(scene.scale_in(painting.inference)) {}

  void paint() {
    for (const int bracket : scene_.bracket_index.touching(painting_.visible)) paint_bracket(scene_.brackets[bracket]);
    const std::vector<int> blocks = scene_.block_index.touching(painting_.visible);
    for (const int block : blocks) paint_backdrop(scene_.blocks[block]);
    for (const int skip : scene_.skip_index.touching(painting_.visible)) paint_skip(scene_.skips[skip]);
    for (const int block : blocks) paint_block(block);
  }

 private:
  using Block = BlocksScene::Block;

  Solid solid_of(const Block& block) const {
    BlocksScene::Sides sides = BlocksScene::sides_of(painting_.inference, block, scale_);
    const Point slant = sides.slant();
    const double fit =
        std::min({1.0, block.room.width / (sides.thickness + slant.x), block.room.height / (sides.height - slant.y)});
    const Rect face = Rect::around(block.room.center(), sides.thickness * fit, sides.height * fit);
    return {face.moved(slant * (-fit / 2)), slant * fit, sides.known};
  }

  Subject subject_of(int node) const { return scene_.flow.nodes[node].subject; }

  // The block's layer, or the one fused into it that has the mark.
  Subject marked(const Block& block, Marks::Flag flag) const {
    for (const int node : block.fused) {
      if (painting_.marks.has(subject_of(node), flag)) return subject_of(node);
    }
    return subject_of(block.node);
  }

  Stroke line_from(const Block& block) const {
    const Subject value{.value = block.value};
    if (painting_.marks.has(value, Marks::kTraced)) return {trace_color(painting_), 1.8};
    return {dimmed(painting_, value, palette_.edge), 1.2};
  }

  void paint_arrow(Point from, Point to, const Stroke& stroke) {
    const Polygon head = arrowhead(from, to, kArrowLength - 1, stroke.color);
    painting_.list.add(Line{{from, (head.points[1] + head.points[2]) * 0.5}, stroke});
    painting_.list.add(head);
  }

  void paint_bracket(const BlocksScene::Bracket& bracket) {
    const Rect& place = bracket.place;
    const Subject subject = subject_of(bracket.node);
    const bool chosen = subject == painting_.marks.selected;
    const double y = place.center().y;
    painting_.list.add(Line{{{place.x, y - 5}, {place.x, y}, {place.right(), y}, {place.right(), y - 5}},
                            {chosen ? palette_.accent : faded(palette_.edge, 0.7), chosen ? 2.0 : 1.0}});
    if (painting_.zoom < kAnyTextZoom) return;
    const Caption caption = caption_of(painting_.inference, scene_.outline(), scene_.flow.nodes[bracket.node]);
    const std::string title =
        shortened(caption.title + (caption.name.empty() ? "" : " · " + caption.name), place.width - 30, kSmallText);
    const Rect label = Rect::around(place.center(), text_width(title, kSmallText) + 24, kLabelHeight);
    const Color ink = chosen ? palette_.accent : palette_.muted;
    painting_.list.add(Box{.rect = label, .fill = palette_.canvas});
    if (!painting_.for_file) paint_chevron(painting_, {label.x + 9, y}, true, ink);
    painting_.list.add(Text{{label.x + (painting_.for_file ? 12 : 18), y}, title, ink, kSmallText});
    painting_.spots.push_back({Spot::Kind::kNode, place, subject});
    painting_.spots.push_back({Spot::Kind::kFold, {label.x, label.y, 18, label.height}, subject});
  }

  void paint_backdrop(const Block& block) {
    const Rect place = block.room.joined(block.caption).grown(5);
    const Subject selected = painting_.marks.selected;
    const bool chosen =
        selected == subject_of(block.node) || selected.value == block.value ||
        std::any_of(block.fused.begin(), block.fused.end(), [&](int node) { return subject_of(node) == selected; });
    if (painting_.marks.has(marked(block, Marks::kFound), Marks::kFound)) {
      painting_.list.add(Box{place, faded(palette_.found, 0.22), {palette_.found}, 8});
    }
    if (chosen) {
      painting_.list.add(Box{place, faded(palette_.accent, 0.07), {palette_.accent, 1.5}, 8});
    } else if (painting_.marks.hovered == subject_of(block.node)) {
      painting_.list.add(Box{.rect = place, .fill = faded(palette_.edge, 0.12), .radius = 8});
    }
    painting_.spots.push_back({Spot::Kind::kNode, place, subject_of(block.node)});
  }

  void paint_skip(const BlocksScene::Skip& skip) {
    const Block& source = scene_.blocks[skip.from];
    const Rect& opening = scene_.blocks[skip.from + 1].room;
    const bool same_row = source.row == scene_.blocks[skip.to].row;
    const Point from =
        same_row ? solid_of(source).top() + Point{3, 0} : Point{opening.x - kRowArrow / 2, opening.center().y};
    const Solid target = solid_of(scene_.blocks[skip.to]);
    const Point to{target.top().x - 3, target.hull().y - 1};
    const Stroke stroke = line_from(source);
    if (!same_row) painting_.list.add(Box{.rect = Rect::around(from, 5, 5), .fill = stroke.color, .radius = 2.5});
    const double y = skip.top;
    constexpr double kTurn = 9;
    const Point up{from.x, y + kTurn};
    const Point start{from.x + kTurn, y};
    const Point end{to.x - kTurn, y};
    const Point down{to.x, y + kTurn};
    painting_.list.add(BezierPath{{from,
                                   from,
                                   up,
                                   up,
                                   {from.x, y + kTurn / 2},
                                   {from.x + kTurn / 2, y},
                                   start,
                                   start,
                                   end,
                                   end,
                                   {to.x - kTurn / 2, y},
                                   {to.x, y + kTurn / 2},
                                   down},
                                  stroke});
    paint_arrow(down, to, stroke);
  }

  // A link to another row is a letter at both of its ends.
  void paint_tags(const Block& block, const Solid& solid) {
    const size_t arriving = std::min(block.tagged_sources.size(), kShownTags);
    const size_t count = arriving + (block.tag.empty() ? 0 : 1);
    for (size_t i = 0; i < count; ++i) {
      const Block& source = i < arriving ? scene_.blocks[block.tagged_sources[i]] : block;
      // Skips keep the middle.
      const double place = !block.has_skips ? i - (count - 1) / 2.0 : i < arriving ? -1.0 - i : 1;
      const Point center{solid.top().x + place * (2 * kTagRadius + 1),
                         solid.hull().y - BlocksScene::kTagHeight + kTagRadius};
      const Point foot{std::lerp(solid.top().x, center.x, 0.6), solid.hull().y - 1};
      const Stroke stroke = line_from(source);
      const bool more = i + 1 == arriving && block.tagged_sources.size() > kShownTags;
      const std::string text = more ? "…" : source.tag;
      const Rect disc =
          Rect::around(center, std::max(2 * kTagRadius, text_width(text, 9.5, Weight::kBold) + 6), 2 * kTagRadius);
      const Point rim{center.x, disc.bottom()};
      paint_arrow(i < arriving ? rim : foot, i < arriving ? foot : rim, stroke);
      painting_.list.add(Box{disc, palette_.surface, stroke, kTagRadius});
      painting_.list.add(Text{center, text, palette_.muted, 9.5, Weight::kBold, Align::kCenter});
      if (i < arriving) painting_.spots.push_back({Spot::Kind::kStub, disc, subject_of(source.node)});
    }
  }

  // The arrow from the block before; for a sliding window, a funnel from a patch of that block's side.
  void paint_inflow(int index, const Solid& solid, Color hue) {
    const Block& block = scene_.blocks[index];
    const Block& before = scene_.blocks[index - 1];
    const Stroke stroke = line_from(before);
    const Point entry{solid.face.x - 2, block.room.center().y};
    if (before.row != block.row) return paint_arrow({block.room.x - kRowArrow, entry.y}, entry, stroke);
    const Solid source = solid_of(before);
    const FlowNode& node = scene_.flow.nodes[block.node];
    const bool slides = node.kind == FlowNode::Kind::kLayer && before.width_axis != BlocksScene::kNoAxis &&
                        !painting_.marks.tracing() &&
                        window_of(painting_.inference, scene_.outline().entries[node.subject.entry].layer);
    if (!slides) return paint_arrow({source.hull().right() + 2, entry.y}, entry, stroke);
    const Point up{0, -std::min(source.face.height * 0.3, 6.0)};
    const Point back = source.slant * (-up.y / source.face.height);
    const Point middle = source.side();
    const Point apex{solid.face.x,
                     std::clamp(middle.y, solid.face.y + 2, std::max(solid.face.y + 2, solid.face.bottom() - 2))};
    const Stroke thin{faded(hue, 0.6), 0.8};
    painting_.list.add(
        Polygon{{middle + up + back, apex, middle - up - back, middle + up - back}, faded(hue, 0.13), thin});
    painting_.list.add(Polygon{{middle + up - back, middle + up + back, middle - up + back, middle - up - back},
                               faded(hue, 0.75),
                               {hue, 0.8}});
  }

  void paint_solid(const Solid& solid, Color hue, Subject subject, bool failed) {
    const Rect& face = solid.face;
    const Stroke edge{
        failed ? palette_.error : dimmed(painting_, subject, mixed(hue, palette_.text, palette_.dark ? 0.1 : 0.15)),
        failed ? 1.6 : 0.9, !solid.known};
    const auto shade = [&](double strength) {
      return dimmed(painting_, subject, mixed(palette_.surface, hue, solid.known ? strength : strength / 4));
    };
    const Point corner{face.right(), face.y};
    const Point foot{face.right(), face.bottom()};
    painting_.list.add(
        Polygon{{corner, corner + solid.slant, foot + solid.slant, foot}, shade(palette_.dark ? 0.36 : 0.34), edge});
    painting_.list.add(Polygon{{face.origin(), face.origin() + solid.slant, corner + solid.slant, corner},
                               shade(palette_.dark ? 0.78 : 0.18),
                               edge});
    painting_.list.add(Box{face, shade(0.58), edge});
  }

  void paint_block(int index) {
    const Block& block = scene_.blocks[index];
    const Solid solid = solid_of(block);
    const Subject subject = subject_of(block.node);
    const Subject failing = marked(block, Marks::kFailed);
    const bool failed = painting_.marks.has(failing, Marks::kFailed);
    const Color hue = palette_.hue(scene_.hues[block.node]);
    if (block.follows) paint_inflow(index, solid, hue);
    const size_t next = index + 1;
    if (next < scene_.blocks.size() && scene_.blocks[next].follows && scene_.blocks[next].row != block.row) {
      const double y = block.room.center().y;
      paint_arrow({solid.hull().right() + 2, y}, {block.room.right() + kRowArrow, y}, line_from(block));
    }
    paint_solid(solid, hue, subject, failed);
    paint_badge(painting_, failed ? failing : marked(block, Marks::kWarned), {solid.hull().right(), solid.hull().y});
    if (painting_.zoom < kAnyTextZoom) return;
    paint_tags(block, solid);
    paint_caption(block);
  }

  void paint_caption(const Block& block) {
    const Rect& caption = block.caption;
    const Subject subject = subject_of(block.node);
    const std::array<std::string, 3> words = scene_.words_of(painting_.inference, block);
    const bool folded = !painting_.for_file && scene_.flow.nodes[block.node].kind == FlowNode::Kind::kFolded;
    const double chevron = folded ? 14 : 0;
    Point pen{caption.center().x, caption.y + BlocksScene::kCaptionLine / 2};
    const Color ink = dimmed(painting_, subject, palette_.text);
    const double width = paint_text(
        painting_, {pen + Point{chevron / 2, 0}, words[0], ink, kLabelText + 1, Weight::kBold, Align::kCenter},
        caption.width - chevron + 4);
    if (folded) {
      const Point at{pen.x - width / 2 - 1, pen.y};
      paint_chevron(painting_, at, false, ink);
      painting_.spots.push_back({Spot::Kind::kFold, Rect::around(at, 16, 16), subject});
    }
    const Rect room{caption.x - 6, caption.y + BlocksScene::kCaptionLine + 1, caption.width + 12,
                    block.shape_lines * kLabelHeight};
    pen.y += 2 + ShapeLabel(painting_.inference, scene_.outline(), block.value)
                     .paint(painting_, room, faded(palette_.canvas, 0), palette_.text);
    if (painting_.zoom < kSmallTextZoom) return;
    for (size_t line = 1; line < words.size() && pen.y + BlocksScene::kCaptionLine < caption.bottom(); ++line) {
      pen.y += BlocksScene::kCaptionLine;
      paint_text(
          painting_,
          {pen, words[line], dimmed(painting_, subject, palette_.muted), kSmallText, Weight::kRegular, Align::kCenter},
          caption.width + 8);
    }
  }

  const BlocksScene& scene_;
  Painting& painting_;
  const Palette& palette_;
  const BlocksScene::Scale scale_;
};

}  // namespace

void BlocksScene::paint(Painting& painting) const { BlocksPainter(*this, painting).paint(); }

}  // namespace shapescope::figures
