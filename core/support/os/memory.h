#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Spares large models the page faults that would otherwise take a fifth of their time.
namespace shapescope {

// Only advice to the system; the bytes stay as they are.
void prefer_huge_pages(std::span<std::byte> memory);

// For lists that grow with the model.
template <typename T>
void reserve_large(std::vector<T>& list, size_t count) {
  list.reserve(count);
  prefer_huge_pages({reinterpret_cast<std::byte*>(list.data()), count * sizeof(T)});
}

template <typename T>
std::vector<T> large_list(size_t count) {
  std::vector<T> list;
  reserve_large(list, count);
  list.resize(count);
  return list;
}

}  // namespace shapescope
