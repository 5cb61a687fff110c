#pragma once

#include "core/diff/canonical_graph.h"
#include "core/diff/diff.h"

namespace shapescope::diff {

// The matcher's rows as people read them: one for any two layers, none left out, and all in execution order.
std::vector<Row> tidy_rows(std::vector<Row> rows, const CanonicalGraph& a, const CanonicalGraph& b);

}  // namespace shapescope::diff
