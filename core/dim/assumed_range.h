#pragma once

#include "core/dim/condition.h"

// What would follow if one symbol had another range. Only core/dim uses this.
namespace shapescope {

struct Atom;

struct AssumedRange {
  const Atom* symbol = nullptr;  // null: nothing is assumed
  Range range;
};

Range range_of(const Dim& dim, const AssumedRange& assumed);
Truth prove(const Condition& condition, const AssumedRange& assumed);

}  // namespace shapescope
