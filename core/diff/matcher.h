#pragma once

#include <stop_token>
#include <unordered_map>

#include "core/diff/fingerprint.h"
#include "core/diff/ports.h"

namespace shapescope::diff {

// Pairs the nodes of two canonical graphs from the inputs on. A node's partner is among those that read the partners of
// its operands; where several do, what follows them decides.
class Matcher {
 public:
  // Where sizes leave it open how two inputs' axes correspond, `reading` picks among the possibilities.
  // The `overruled` nodes of the first canonical graph get their second-best choice.
  Matcher(const CanonicalGraph& a, const CanonicalGraph& b, const Interfaces& interfaces, size_t reading,
          std::stop_token stop, std::vector<NodeId> overruled = {});

  // Rows for the pairs and for the nodes left over. The same two layers may be in several.
  std::vector<Row> run();
  // After run().
  std::vector<PortPair> ports() const;
  // After run(): whether a higher `reading` would give another.
  bool has_further_reading() const { return further_reading_; }
  // After run(): the nodes of the first canonical graph that had a choice, those nearest to the first finding first.
  std::vector<NodeId> doubts(size_t most) const;

 private:
  static constexpr NodeId kSkipped = -2;

  struct Side {
    Side(const CanonicalGraph& own, const Interfaces& interfaces, size_t side);

    const CanonicalGraph& canonical;
    std::vector<Fingerprint> fingerprints;
    std::vector<NodeId> partners;    // by node; kNoNode while it is open
    std::vector<WireId> stands_for;  // by skipped node: the paired output wire that came into it
    Arrangements arrangements;       // by output wire
    bool keeps_batch_norms = false;

    bool is_open(NodeId node) const { return partners[node] == kNoNode; }
    // The output that the wire comes from, looking through skipped nodes.
    WireId origin_of(WireId wire) const;
  };

  // A node of the second canonical graph, and the open nodes that lie before it.
  struct Candidate {
    NodeId node = kNoNode;
    std::vector<std::pair<NodeId, WireId>> passed;  // each with the output that leads into it
    int score = 0;
  };

  // Nodes in execution order; those before `first_open` are settled.
  struct Queue {
    std::vector<NodeId> nodes;
    size_t first_open = 0;
  };

  // match_ports.cpp
  void pair_inputs();
  void pair_input(NodeId a, NodeId b);
  std::optional<Candidate> choose_output(size_t position);

  // matcher.cpp
  void settle(size_t position);
  std::vector<size_t> operand_order(const CanonicalNode& a, const CanonicalNode& b) const;
  void pair(NodeId a, const Candidate& candidate);
  bool rewire(WireId own, WireId wire);
  void skip(size_t side, NodeId id, WireId through);
  void assign(size_t side, NodeId node, NodeId partner);
  Half half_of(size_t side, NodeId node, std::vector<size_t> order) const;
  WireId twin_of(size_t side, WireId origin) const;
  void report(Row row);
  void report_settings(NodeId a, NodeId b);
  void drop_repeated_findings();

  // choosing.cpp
  std::optional<Candidate> choose(size_t position);
  std::optional<Candidate> best_choice(size_t position, std::optional<NodeId> ruled_out);
  std::vector<NodeId> open_nodes(size_t side, Queue& queue) const;
  std::vector<Candidate> candidates_for(NodeId a, size_t most_passed);
  int wiring(NodeId a, NodeId b) const;
  bool suits_a_sibling(NodeId a, const Candidate& candidate);
  int best_score_after(NodeId a, const std::vector<Candidate>& candidates) const;
  const Candidate& least_troubled(size_t position, const std::vector<Candidate>& tied);
  int similarity_of(NodeId a, NodeId b) const {
    return similarity(sides_[0].fingerprints[a], sides_[1].fingerprints[b]);
  }

  std::array<Side, 2> sides_;
  const Interfaces& interfaces_;
  Layouts layouts_;
  size_t reading_;
  std::stop_token stop_;
  std::vector<NodeId> overruled_;
  std::vector<NodeId> doubts_;
  size_t doubts_before_finding_ = 0;
  std::array<std::vector<Queue>, 2> readers_;          // by output wire
  std::unordered_map<uint64_t, Queue> alike_readers_;  // of the second canonical graph, by output wire and skeleton
  std::unordered_map<uint64_t, Queue> by_skeleton_;    // of the second canonical graph
  std::vector<Row> rows_;
  std::vector<size_t> may_repeat_;  // of rows_
  size_t next_constant_output_ = 0;
  size_t finding_count_ = 0;
  bool further_reading_ = false;
  // While a choice is being tried out: the nodes to open again.
  std::optional<std::vector<std::pair<size_t, NodeId>>> trial_;
};

}  // namespace shapescope::diff
