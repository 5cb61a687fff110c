#include "core/figures/scene/graph_scene.h"

#include <fmt/format.h>

#include <cmath>

#include "core/figures/scene/shape_label.h"
#include "core/support/text.h"

namespace shapescope::figures {
namespace {

constexpr double kWidestNode = 264;
constexpr double kWidestName = 120;
constexpr double kWidestFrameTitle = 190;
constexpr double kWidestStubName = 110;
constexpr double kWidthStep = 12;  // so that neighbours often come out equally wide

LayoutNode sized_node(const FlowNode& node, const Caption& caption) {
  using Kind = FlowNode::Kind;
  double width = text_width(caption.title, kTitleText, Weight::kBold);
  if (!caption.name.empty()) width += GraphScene::kInset + std::min(text_width(caption.name, kSmallText), kWidestName);
  double height = GraphScene::kHeaderHeight;
  if (node.kind == Kind::kFrame) {
    return {std::min(width + GraphScene::kChevronWidth + 2 * GraphScene::kInset, kWidestFrameTitle), height,
            node.frame};
  }
  if (node.kind == Kind::kFolded) width += GraphScene::kChevronWidth;
  if (node.kind == Kind::kInput || node.kind == Kind::kOutput) width += GraphScene::kInset;
  for (const std::string* line : {&caption.detail, &caption.weights}) {
    if (line->empty()) continue;
    width = std::max(width, text_width(*line, kSmallText) + (node.kind == Kind::kFolded ? 56 : 0));
    height += GraphScene::kLineHeight + (height == GraphScene::kHeaderHeight ? 6 : 0);
  }
  width = std::ceil((width + 2 * GraphScene::kInset) / kWidthStep) * kWidthStep;
  return {std::clamp(width, 5 * kWidthStep, kWidestNode), height, node.frame};
}

}  // namespace

GraphScene::GraphScene(const Inference& inference, SceneRequest wanted, const std::stop_token& stop)
    : Scene(inference, std::move(wanted)) {
  LayoutGraph graph;
  for (const FlowNode& node : flow.nodes) {
    if (stop.stop_requested()) throw Cancelled();
    graph.nodes.push_back(sized_node(node, caption_of(inference, outline(), node)));
    graph.nodes.back().minor = node.subject.entry != kNoEntry && outline().entries[node.subject.entry].auxiliary;
    title_widths.push_back(graph.nodes.back().width);
  }
  for (const FlowLink& link : flow.links) {
    graph.links.push_back({link.from, link.to, ShapeLabel(inference, outline(), link.value).room(), kLabelHeight});
  }
  add_stubs(inference, graph);
  GraphLayout layout = lay_out(graph, stop);

  bounds = layout.bounds;
  for (size_t i = 0; i < stubs.size(); ++i) stub_index.add(stubs[i].place = layout.nodes[flow.nodes.size() + i]);
  places = std::move(layout.nodes);
  places.resize(flow.nodes.size());
  for (const Rect& place : places) place_index.add(place);
  labels = std::move(layout.labels);
  for (const LinkLabel& label : labels) label_index.add(label.rect);
  edge_paths = std::move(layout.edge_paths);
  for (const EdgePath& edge_path : edge_paths) {
    Rect hull = Rect::around(edge_path.points.front(), 0, 0);
    for (const Point point : edge_path.points) hull = hull.joined(Rect::around(point, 0, 0));
    edge_path_index.add(hull);
  }
}

void GraphScene::add_stubs(const Inference& inference, LayoutGraph& graph) {
  std::vector<int> arriving(flow.nodes.size(), -1);
  int leaving = -1;
  for (const CutLink cut : cut_far_links(graph)) {
    if (leaving < 0 || stubs[leaving].links.front() != cut.link) {
      leaving = static_cast<int>(stubs.size());
      stubs.push_back({{cut.link}, cut.to});
    }
    ++stubs[leaving].reader_count;
    if (arriving[cut.to] < 0) {
      arriving[cut.to] = static_cast<int>(stubs.size());
      stubs.push_back({{}, cut.to});
    }
    stubs[arriving[cut.to]].links.push_back(cut.link);
  }
  for (const Stub& stub : stubs) {
    const int node = static_cast<int>(graph.nodes.size());
    const size_t lines = std::min(stub.links.size(), kStubLines + 1);
    double width = 0;
    for (size_t line = 0; line < lines; ++line) {
      const bool shaped = stub.reader_count == 0 && line < kStubLines;
      width = std::max(
          width, text_width(stub_text(stub, line), kSmallText) +
                     (shaped ? ShapeLabel(inference, outline(), flow.links[stub.links[line]].value).room() : kInset));
    }
    const int beside = stub.reader_count > 0 ? flow.links[stub.links.front()].from : stub.node;
    graph.nodes.push_back({2 * std::ceil((width + kInset) / 2), lines * kStubLineHeight + 3, flow.nodes[beside].frame});
    if (stub.reader_count > 0) {
      graph.links[stub.links.front()].to.push_back(node);
    } else {
      graph.links.push_back({node, {stub.node}});
      stub_links.push_back(stub.links.front());
    }
  }
}

std::string GraphScene::stub_text(const Stub& stub, size_t line) const {
  if (stub.reader_count > 0) return fmt::format("to {} below", counted(stub.reader_count, "reader"));
  if (line == kStubLines) return fmt::format("and {} more", stub.links.size() - kStubLines);
  const FlowLink& link = flow.links[stub.links[line]];
  return "↑ " + shortened(printable(model->values[link.value].name), kWidestStubName, kSmallText);
}

bool GraphScene::suits(const Inference& inference) const {
  return std::all_of(labels.begin(), labels.end(), [&](const LinkLabel& label) {
    return ShapeLabel(inference, outline(), flow.links[label.link].value).fits(label.rect.width);
  });
}

}  // namespace shapescope::figures
