#include "core/analysis/roles.h"

#include <ranges>

namespace shapescope {

AxisRoles::AxisRoles(const Inference& inference) : index_(inference), roles_(index_.size()) {
  for (const RoleMark& mark : inference.record.roles) {
    if (index_.has(mark.axis) && roles_[index_[mark.axis]] == AxisRole::kNone) roles_[index_[mark.axis]] = mark.role;
  }
  const auto spread = [&](const Link& link, AxisRef from, AxisRef to) {
    if (!index_.has(link) || link.kind == LinkKind::kStretched || link.kind >= LinkKind::kRegrouped) return;
    if (roles_[index_[to]] == AxisRole::kNone) roles_[index_[to]] = roles_[index_[from]];
  };
  const std::vector<Link>& links = inference.record.links;
  for (const Link& link : links) spread(link, link.from, link.to);
  for (const Link& link : links | std::views::reverse) spread(link, link.to, link.from);
  for (const Link& link : links) spread(link, link.from, link.to);
  // A pooled axis is still spatial, though only one element of it is left.
  for (const Link& link : links) {
    const bool pooled = link.kind == LinkKind::kReduced && index_.has(link) && inference.size(link.to).is(1);
    if (pooled && roles_[index_[link.to]] == AxisRole::kNone) roles_[index_[link.to]] = roles_[index_[link.from]];
  }
}

std::span<const AxisRole> AxisRoles::of(ValueId value) const {
  return std::span(roles_).subspan(index_[{value, 0}], index_.rank(value));
}

}  // namespace shapescope
