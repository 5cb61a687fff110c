// What `accepts` claims must follow from what was checked.
#include <gtest/gtest.h>

#include "core/analysis/accepts.h"
#include "core/graph/control.h"
#include "core/graph/example_sizes.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/join.h"
#include "core/ops/reshape.h"
#include "core/ops/slice.h"
#include "core/ops/source.h"
#include "tests/support/networks.h"
#include "tests/support/testing.h"

namespace shapescope {
namespace {

using test::Network;

ValueId length_of(Network& network, ValueId value, int64_t axis) {
  return network.add("size", Gather{}, {network.add("sizes", ShapeOf{}, {value}), network.number(axis)});
}

ValueId count_to(Network& network, ValueId limit) {
  return network.add("count", Arange{}, {network.number(0), limit, network.number(1)});
}

// A scalar, from a layer that needs `least` elements.
ValueId needing(Network& network, ValueId vector, int64_t least, GraphId graph) {
  return network.add("last", Gather{}, {vector, network.number(least - 1)}, graph);
}

void add_if(Network& network, ValueId flag, ValueId x, int64_t then_needs, int64_t else_needs) {
  const LayerId branch = network.builder.add_layer("if", "If", {flag}, {network.builder.add_value("y")});
  const GraphId yes = network.builder.add_subgraph(branch, "then");
  const GraphId no = network.builder.add_subgraph(branch, "else");
  network.builder.add_output(needing(network, x, then_needs, yes), yes);
  network.builder.add_output(needing(network, x, else_needs, no), no);
  network.builder.add_step(branch, Branch{yes, no});
}

void add_loop(Network& network, ValueId steps, ValueId x, int64_t body_needs) {
  const LayerId loop = network.builder.add_layer("loop", "Loop", {steps, kNoValue}, {network.builder.add_value("y")});
  const GraphId body = network.builder.add_subgraph(loop, "body");
  network.builder.add_input("step", {}, body);
  network.builder.add_output(network.builder.add_input("goes_on", {}, body), body);
  network.builder.add_output(needing(network, x, body_needs, body), body);
  network.builder.add_step(loop, Loop{body});
}

void expect_agrees_with_each_size(Network& network, const AcceptedSymbol& symbol) {
  for (int64_t size = 1; size < 50; ++size) {
    EXPECT_EQ(symbol.values.contains(size), !network.infer({fmt::format("{}={}", symbol.name, size)}).has_error())
        << size;
  }
}

TEST(AcceptsInBranches, WhatBothNeedIsExact) {
  Network network;
  add_if(network, network.input("flag", "", ElementType::kBool), network.input("x", "T"), 16, 16);
  const AcceptedSymbol length = accepted_sizes(network.infer()).symbols.at(0);
  EXPECT_EQ(length.words, "T is 16 or more");
  EXPECT_TRUE(length.exact);
}

TEST(AcceptsInBranches, WhereTheDataChooseTheWeakerNeedIsOnlyABound) {
  Network network;
  add_if(network, network.input("flag", "", ElementType::kBool), network.input("x", "T"), 16, 300);
  const AcceptedSizes accepted = accepted_sizes(network.infer());
  EXPECT_EQ(accepted.symbols.at(0).words, "T is 16 or more");
  EXPECT_FALSE(accepted.symbols.at(0).exact);
  EXPECT_EQ(accepted.caveats.at(0).text, "if needs T >= 300 in one branch, and the data choose the branch");
  EXPECT_EQ(example_sizes_text(network.infer()), "T = 300");
  EXPECT_EQ(caveats_of(network.infer({"T=20"})).size(), 1U);
  EXPECT_TRUE(caveats_of(network.infer({"T=300"})).empty());
}

TEST(AcceptsInBranches, WhereTheSizesChooseEachNeedCountsWhereItsBranchRuns) {
  Network network;
  const ValueId x = network.input("x", "T");
  add_if(network, network.add("short", Elementwise{Binary::kLess}, {length_of(network, x, 0), network.number(10)}), x,
         4, 30);
  const AcceptedSymbol length = accepted_sizes(network.infer()).symbols.at(0);
  EXPECT_EQ(length.words, "T is 30 or more, or is 4 to 9");
  EXPECT_TRUE(length.exact);
  expect_agrees_with_each_size(network, length);
}

TEST(AcceptsInLoops, ABodyCountsWhereTheSizesMakeItRun) {
  Network network;
  const ValueId x = network.input("x", "T");
  add_loop(network, network.add("steps", Elementwise{Binary::kDiv}, {length_of(network, x, 0), network.number(8)}), x,
           20);
  const AcceptedSymbol length = accepted_sizes(network.infer()).symbols.at(0);
  EXPECT_EQ(length.words, "T is 20 or more, or is 1 to 7");
  expect_agrees_with_each_size(network, length);
}

TEST(AcceptsInLoops, ABodyThatTheDataMaySkipIsACaveat) {
  Network network;
  add_loop(network, network.input("steps", "", ElementType::kInt64), network.input("x", "T"), 20);
  const AcceptedSizes accepted = accepted_sizes(network.infer());
  EXPECT_EQ(accepted.symbols.at(0).words, "T is not known to be limited");
  EXPECT_EQ(accepted.caveats.at(0).text, "loop needs T >= 20 in steps that may not run");
}

// The two ways in which exporters write mask[rows[:, None], columns[None, :]] for a decoder with a cache.
Network masked_decoder(bool flattened) {
  Network network;
  const ValueId ids = network.input("ids", "B,S");
  const ValueId mask = network.input("mask", "B,T");
  const ValueId past = network.input("past", "B,P");
  const ValueId total =
      network.add("total", Elementwise{Binary::kAdd}, {length_of(network, past, 1), length_of(network, ids, 1)});
  const ValueId rows = network.add("rows", Unsqueeze{{1}}, {count_to(network, length_of(network, ids, 0))});
  const ValueId columns = network.add("columns", Unsqueeze{{0}}, {count_to(network, total)});
  if (flattened) {
    const ValueId starts = network.add("starts", Elementwise{Binary::kMul}, {rows, length_of(network, mask, 1)});
    network.add(
        "look", Gather{},
        {network.add("flat", Reshape{{-1}}, {mask}), network.add("at", Elementwise{Binary::kAdd}, {starts, columns})});
    return network;
  }
  const ValueId grid =
      network.add("grid", ShapeOf{}, {network.add("both", Elementwise{Binary::kMax}, {rows, columns})});
  ValueIds coordinates;
  for (const ValueId part : {rows, columns}) {
    const ValueId spread = network.add("spread", Expand{Argument::operand(1)}, {part, grid});
    coordinates.push_back(network.add("coordinate", Unsqueeze{{-1}}, {spread}));
  }
  network.add("look", GatherNd{}, {mask, network.add("at", Concat{-1}, coordinates)});
  return network;
}

TEST(AcceptsOfIndices, AMaskMustCoverThePastAndTheSequence) {
  for (const bool flattened : {false, true}) {
    Network network = masked_decoder(flattened);
    const AcceptedSizes accepted = accepted_sizes(network.infer());
    EXPECT_EQ(accepted.relations, std::vector<std::string>{"T >= P + S"});
    EXPECT_EQ(accepted.find("B")->words, "B is any size");
    EXPECT_EQ(accepted.find("S")->words, "S is limited only by other sizes");
    EXPECT_EQ(example_sizes_text(network.infer()), "B = 1, S = 128, T = 256, P = 128");
    // Few enough indices to list, and too many.
    for (const int past : {9, 3000}) {
      const auto at_total = [&](int total) {
        return network.infer({"B=2", "S=5", fmt::format("P={}", past), fmt::format("T={}", total)});
      };
      EXPECT_FALSE(at_total(past + 5).has_error());
      const std::vector<Suggestion> meant = nearest_working_sizes(at_total(past + 4));
      ASSERT_EQ(meant.size(), 1U);
      EXPECT_EQ(meant[0].text, fmt::format("T = {}", past + 5));
      EXPECT_EQ(meant[0].reason, "P + S");
    }
  }
}

TEST(AcceptsOfIndices, AStretchOfPositionsMustFitItsTable) {
  Network network;
  const ValueId positions = count_to(network, length_of(network, network.input("x", "T"), 0));
  const ValueId later = network.add("later", Slice{{2}, {kNoGreatest}}, {positions});
  const ValueId doubled = network.add("doubled", Elementwise{Binary::kMul}, {later, network.number(2)});
  network.add("look", Gather{}, {network.weights({40, 4}), doubled});
  const AcceptedSymbol length = accepted_sizes(network.infer()).symbols.at(0);
  EXPECT_EQ(length.words, "T is from 1 to 20");
  EXPECT_TRUE(length.exact);
  expect_agrees_with_each_size(network, length);
}

TEST(AcceptsOfIndices, NoneIsOutOfRangeWhereThereAreNone) {
  Network network;
  const ValueId length = length_of(network, network.input("x", "T"), 0);
  const ValueId few = count_to(network, network.add("tens", Elementwise{Binary::kDiv}, {length, network.number(10)}));
  const ValueId zeros = network.add("zeros", Elementwise{Binary::kMul}, {few, network.number(0)});
  network.add("look", Gather{},
              {network.weights({4}), network.add("at", Elementwise{Binary::kAdd}, {zeros, network.number(7)})});
  EXPECT_EQ(accepted_sizes(network.infer()).symbols.at(0).words, "T is from 1 to 9");
}

TEST(AcceptsOfIndices, ThoseThatCannotBeBoundedAreACaveat) {
  for (const bool wraps : {false, true}) {
    Network network;
    const ValueId positions = count_to(network, length_of(network, network.input("x", "T"), 0));
    const ValueId at =
        network.add("at", Elementwise{wraps ? Binary::kMod : Binary::kPow}, {positions, network.number(3)});
    network.add("look", Gather{}, {network.weights({40, 4}), at});
    EXPECT_EQ(accepted_sizes(network.infer()).symbols.at(0).words,
              wraps ? "T is any size" : "T is not known to be limited");
  }
}

TEST(AcceptsWithoutARule, IsNeverExactThoughTheFileStoresTheShape) {
  Network network;
  const ValueId custom = network.add("custom", Unknown{"no rule"}, {network.input("x", "N,8")});
  network.builder.declare(custom, {.shape = parse_shape_spec("N,8")});
  const AcceptedSizes accepted = accepted_sizes(network.infer());
  EXPECT_FALSE(accepted.symbols.at(0).exact);
  EXPECT_EQ(accepted.symbols.at(0).words, "N is not known to be limited");
  EXPECT_EQ(accepted.caveats.at(0).text, "custom has no shape rule");
}

TEST(AcceptsWithoutARule, GivesNoConditionOnAnUnknownSize) {
  Network network;
  const ValueId x = network.input("x", "N,8");
  const ValueId custom = network.add("custom", Unknown{}, {x});
  network.add("sum", Elementwise{Binary::kAdd, Elementwise::Broadcast::kNone}, {x, custom});
  const Inference inference = network.infer();
  ASSERT_FALSE(inference.constraints.recorded().empty());
  EXPECT_TRUE(accepted_sizes(inference).symbols.at(0).reasons.empty());
  EXPECT_TRUE(explain(inference, inference.model->find_layer("sum")).at(0).narration.demands.empty());
}

TEST(AcceptsOfRelations, IsNotExactWhereNoSizesWereFound) {
  Network network;
  const ValueId x = network.input("x", "N,H,W");
  network.add("threes", Reshape{{0, -1, 6}}, {x});
  network.add("odd", Reshape{{0, -1, 2}},
              {network.add("one more", Concat{1}, {network.add("flat", Flatten{1}, {x}), network.input("z", "N,1")})});
  const AcceptedSizes accepted = accepted_sizes(network.infer());
  EXPECT_TRUE(!accepted.any || !accepted.symbols.at(0).exact);
}

}  // namespace
}  // namespace shapescope
