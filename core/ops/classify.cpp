#include "core/ops/classify.h"

#include "core/ops/collection.h"
#include "core/ops/derivation.h"
#include "core/support/text.h"

namespace shapescope {

void Classify::infer(Derivation& why) const {
  why.set_output(0, {.type = label_type, .shape = Shape{}});
  why.set_output(1, make_collection({.kind = Collection::Kind::kMap,
                                     .length = labels,
                                     .common = {.type = ElementType::kFloat64, .shape = Shape{}}}));
  const std::optional<Shape>& shape = why.input(0).shape;
  if (!shape || shape->size() < batch_axes || labels == 0) return;
  const std::optional<int64_t> scores = element_count(std::span(*shape).subspan(batch_axes)).constant();
  if (scores && *scores % labels != 0) {
    why.warn(fmt::format("the classifier has {} but gets {}", counted(labels, "label"), counted(*scores, "score")));
  }
}

}  // namespace shapescope
