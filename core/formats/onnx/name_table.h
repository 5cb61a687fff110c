#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "core/support/os/memory.h"
#include "core/tensor/lineage.h"

namespace shapescope::onnx {

// Values by name, in one flat array: on a large model std::unordered_map took a fifth of the whole run.
// It only views the names, and holds no more than it was made for.
class NameTable {
 public:
  void make_room_for(size_t count) { slots_ = large_list<Slot>(std::bit_ceil(count + count / 4 + 2)); }

  std::optional<ValueId> find(std::string_view name) const {
    const Slot& slot = slots_[place_of(name, mark_of(name))];
    return slot.mark == 0 ? std::nullopt : std::optional(slot.value);
  }

  // False if the name was there already; it then has the new value.
  bool set(std::string_view name, ValueId value) {
    const uint32_t mark = mark_of(name);
    Slot& slot = slots_[place_of(name, mark)];
    const bool is_new = slot.mark == 0;
    slot = {name, mark, value};
    return is_new;
  }

 private:
  struct Slot {
    std::string_view name;
    uint32_t mark = 0;  // 0 while the slot is free
    ValueId value = kNoValue;
  };

  static uint32_t mark_of(std::string_view name) {
    return std::max(static_cast<uint32_t>(std::hash<std::string_view>()(name)), 1U);
  }

  size_t place_of(std::string_view name, uint32_t mark) const {
    for (size_t place = mark;; ++place) {
      const Slot& slot = slots_[place &= slots_.size() - 1];
      if (slot.mark == 0 || (slot.mark == mark && slot.name == name)) return place;
    }
  }

  std::vector<Slot> slots_;
};

}  // namespace shapescope::onnx
