#pragma once

#include "core/diff/canonical_graph.h"

// Which nodes reach an output, and which of them read each wire.
namespace shapescope::diff {

// Sets CanonicalGraph::live, and gives how often each wire is read by what is live.
std::vector<int> find_live_nodes(CanonicalGraph& graph);

// Sets CanonicalGraph::readers from the live nodes.
void find_readers(CanonicalGraph& graph);

}  // namespace shapescope::diff
