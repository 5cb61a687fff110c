#include "core/ops/scatter.h"

#include "core/ops/gather.h"
#include "core/ops/index_folding.h"

namespace shapescope {

void ScatterElements::infer(Derivation& why) const {
  why.not_a_weight(1);
  const Shape& data = why.shape_of_at_least(0, 1);
  const size_t along = why.axis(axis, data.size());
  const Shape& indices = why.shape(1, data.size());
  why.shape(2, data.size());
  for (size_t i = 0; i < data.size(); ++i) {
    why.same({1, i}, {2, i}, "pairs indices and updates of");
    if (i == along) continue;
    why.require(At{1, i}, at_most(indices[i], data[i]), "axis {} of the indices {} is longer than that of the data {}",
                i, indices, data);
  }
  require_indices_inside(why, along);
  Output out = why.output();
  out.keep_all(0);
  fold_scatter_elements(why, out, along, reduction);
}

void ScatterElements::fields(Fields& field) {
  field("axis", axis);
  field("reduction", name_of(reduction));
}

}  // namespace shapescope
