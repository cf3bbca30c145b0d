#pragma once

#include <cstdint>
#include <limits>

// Every device draws the same random numbers. These are constexpr so that a GPU can call them.

namespace refluid::cpu {

// SplitMix64 (Steele, Lea and Flood, 2014). Its state is a counter, so any position costs the same.
constexpr uint64_t SplitMix(uint64_t seed, uint64_t position) {
  uint64_t z = seed + (position + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

// What the positions of a draw count from.
constexpr uint64_t SeedOf(int64_t stream, const int64_t* key, int64_t key_size) {
  uint64_t seed = SplitMix(0, stream);
  for (int64_t i = 0; i < key_size; ++i) seed = SplitMix(seed, key[i]);
  return seed;
}

// The middle of one of 2^n equal cells of [0, 1], which T holds exactly.
template <typename T>
constexpr T ToUniform(uint64_t bits) {
  constexpr int kBits = std::numeric_limits<T>::digits - 1;
  const auto cell = static_cast<int64_t>(bits >> (64 - kBits));
  return (static_cast<T>(cell) + T{0.5}) / static_cast<T>(int64_t{1} << kBits);
}

}  // namespace refluid::cpu
