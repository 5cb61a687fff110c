#include "core/figures/layout/layout.h"

#include <gtest/gtest.h>

#include <random>

#include "core/support/error.h"

namespace shapescope::figures {
namespace {

// Node n has link n.
LayoutGraph unlinked_nodes(int count) {
  LayoutGraph graph;
  for (int node = 0; node < count; ++node) {
    graph.nodes.push_back({60.0 + node % 5 * 20, 26.0 + node % 2 * 14});
    graph.links.push_back({.from = node, .label_width = 70, .label_height = 14});
  }
  return graph;
}

LayoutGraph chain_of(int count) {
  LayoutGraph graph = unlinked_nodes(count);
  for (int node = 0; node + 1 < count; ++node) graph.links[node].to = {node + 1};
  return graph;
}

// Frames open and close at random around nodes that read from up to three earlier ones.
LayoutGraph random_graph(unsigned seed) {
  std::mt19937 random(seed);
  LayoutGraph graph;
  int frame = kNoFrame;
  for (int step = 0; step < 40; ++step) {
    if (frame != kNoFrame && random() % 4 == 0) frame = graph.nodes[frame].frame;
    if (random() % 6 == 0) {
      graph.nodes.push_back({50, 24, frame});
      frame = static_cast<int>(graph.nodes.size()) - 1;
    }
    const int node = static_cast<int>(graph.nodes.size());
    graph.nodes.push_back({40.0 + random() % 90, 20.0 + random() % 30, frame});
    for (unsigned input = random() % 4; input > 0 && step > 0; --input) {
      graph.links[step - 1 - random() % std::min(step, 6)].to.push_back(node);
    }
    graph.links.push_back({.from = node, .label_width = 30.0 + random() % 60, .label_height = 14});
  }
  return graph;
}

bool overlap(const Rect& a, const Rect& b) { return a.grown(-0.01).touches(b); }

int crossing_count(const GraphLayout& layout) {
  const auto side = [](Point a, Point b, Point p) { return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x); };
  std::vector<std::pair<Point, Point>> pieces;
  for (const EdgePath& edge_path : layout.edge_paths) {
    for (size_t i = 1; i < edge_path.points.size(); ++i)
      pieces.emplace_back(edge_path.points[i - 1], edge_path.points[i]);
  }
  int count = 0;
  for (const auto& [a, b] : pieces) {
    for (const auto& [c, d] : pieces) count += side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;
  }
  return count / 2;
}

TEST(Layout, KeepsTheTrunkOfAResidualNetStraight) {
  LayoutGraph graph = chain_of(41);
  for (int node = 0; node < 40; node += 4) graph.links[node].to.push_back(node + 4);
  const GraphLayout layout = lay_out(graph);
  for (const Rect& node : layout.nodes) EXPECT_EQ(node.center().x, layout.nodes[0].center().x);
  EXPECT_EQ(crossing_count(layout), 0);
}

TEST(Layout, KeepsTheTrunkOffALongerPathOfMinorNodes) {
  const LayoutNode minor{.width = 60, .height = 24, .minor = true};
  const LayoutGraph graph{{{60, 24}, minor, minor, minor, {60, 24}, {60, 24}},
                          {{0, {1, 4}}, {1, {2}}, {2, {3}}, {3, {5}}, {4, {5}}}};
  const GraphLayout layout = lay_out(graph);
  EXPECT_EQ(layout.nodes[4].x, layout.nodes[0].x);
  EXPECT_EQ(layout.nodes[5].x, layout.nodes[0].x);
}

TEST(Layout, NestsTheSkipsOfAUNetWithoutCrossings) {
  LayoutGraph graph = chain_of(60);
  for (int node = 2; node < 25; node += 5) graph.links[node].to.push_back(59 - node);
  EXPECT_TRUE(cut_far_links(graph).empty());
  const GraphLayout layout = lay_out(graph);
  EXPECT_EQ(crossing_count(layout), 0);
  EXPECT_EQ(layout.labels.size(), 60 + 5) << "a skip is labelled again where it arrives";
}

TEST(Layout, PutsASideInputNextToItsReader) {
  LayoutGraph graph = chain_of(12);
  graph.links[0].to = {9};
  graph.links[5].to.push_back(10);
  const GraphLayout layout = lay_out(graph);
  EXPECT_EQ(layout.nodes[0].y, layout.nodes[8].y);
  EXPECT_EQ(crossing_count(layout), 0);
}

TEST(Layout, NothingOverlapsAndFramesHoldTheirNodes) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const LayoutGraph graph = random_graph(seed);
    const GraphLayout layout = lay_out(graph);
    std::vector<Rect> boxes;
    boxes.reserve(graph.links.size() + layout.labels.size());
    for (const LayoutLink& link : graph.links) boxes.push_back(layout.nodes[link.from]);
    for (const LinkLabel& label : layout.labels) boxes.push_back(label.rect);
    for (size_t a = 0; a < boxes.size(); ++a) {
      for (size_t b = 0; b < a; ++b) ASSERT_FALSE(overlap(boxes[a], boxes[b])) << "seed " << seed;
    }
    for (size_t node = 0; node < graph.nodes.size(); ++node) {
      const int frame = graph.nodes[node].frame;
      const Rect around = (frame == kNoFrame ? layout.bounds : layout.nodes[frame]).grown(0.01);
      ASSERT_TRUE(around.contains(layout.nodes[node].origin())) << "seed " << seed;
      ASSERT_TRUE(around.contains({layout.nodes[node].right(), layout.nodes[node].bottom()})) << "seed " << seed;
    }
  }
}

TEST(Layout, LinesReachEveryReaderAndPassThroughNoNode) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const LayoutGraph graph = random_graph(seed);
    const GraphLayout layout = lay_out(graph);
    std::vector<size_t> arrivals(graph.links.size());
    for (const EdgePath& edge_path : layout.edge_paths) {
      const std::vector<int>& readers = graph.links[edge_path.link].to;
      const auto reached = [&](int reader) {
        return layout.nodes[reader].contains(edge_path.points.back() + Point{0, 1});
      };
      arrivals[edge_path.link] += edge_path.arrives && std::any_of(readers.begin(), readers.end(), reached);
      for (size_t i = 1; i < edge_path.points.size(); ++i) {
        const Rect piece = Rect::between(edge_path.points[i - 1], edge_path.points[i]);
        ASSERT_GE(edge_path.points[i].y, edge_path.points[i - 1].y);
        for (const LayoutLink& link : graph.links) ASSERT_FALSE(overlap(layout.nodes[link.from], piece)) << seed;
      }
    }
    for (size_t link = 0; link < graph.links.size(); ++link) EXPECT_EQ(arrivals[link], graph.links[link].to.size());
  }
}

TEST(Layout, CutsTheFarReadersOfAHubAndLinksThatRunBackwards) {
  LayoutGraph graph = chain_of(1000);
  for (int node = 5; node < 1000; node += 50) graph.links[0].to.push_back(node);
  graph.links[7].to.push_back(3);
  EXPECT_EQ(cut_far_links(graph).size(), 19 + 1);
  EXPECT_EQ(graph.links[0].to, (std::vector{1, 5}));
  EXPECT_EQ(graph.links[7].to, std::vector{8});
}

TEST(Layout, CutsEnoughToStayLinear) {
  LayoutGraph graph = chain_of(3000);
  for (int node = 0; node + 200 < 3000; ++node) graph.links[node].to.push_back(node + 200);
  EXPECT_EQ(cut_far_links(graph).size(), 2800);
}

TEST(Layout, TakesAVeryLongChainAndAnEmptyGraph) {
  const GraphLayout layout = lay_out(chain_of(30000));
  EXPECT_GT(layout.nodes.back().y, 30000 * 26);
  EXPECT_EQ(layout.bounds.width, 140);
  EXPECT_TRUE(lay_out({}).nodes.empty());
}

TEST(Layout, StopsWhenAsked) {
  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(lay_out(chain_of(10), source.get_token()), Cancelled);
}

}  // namespace
}  // namespace shapescope::figures
