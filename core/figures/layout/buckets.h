#pragma once

#include <numeric>
#include <span>
#include <vector>

namespace shapescope::figures {

// The numbers 0 to count - 1 grouped by a key, in two flat arrays.
class Buckets {
 public:
  Buckets() = default;

  template <typename KeyOf>
  Buckets(size_t key_count, size_t count, KeyOf key_of) : starts_(key_count + 2), members_(count) {
    for (size_t i = 0; i < count; ++i) ++starts_[key_of(i) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (size_t i = 0; i < count; ++i) members_[starts_[key_of(i) + 1]++] = static_cast<int>(i);
  }

  std::span<int> operator[](size_t key) { return {members_.data() + starts_[key], members_.data() + starts_[key + 1]}; }
  std::span<const int> operator[](size_t key) const {
    return {members_.data() + starts_[key], members_.data() + starts_[key + 1]};
  }

 private:
  std::vector<int> starts_;
  std::vector<int> members_;
};

}  // namespace shapescope::figures
