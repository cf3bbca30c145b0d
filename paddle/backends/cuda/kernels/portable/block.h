#pragma once

// A kernel's body is a struct that is called once for each block of threads, and whose threads work
// in phases. Written so, the same body runs on a GPU and, one thread at a time, in the simulator.
//
// The headers of this folder are also the prelude of generated kernels, so they include no library.

#ifdef __CUDACC__
#define REFLUID_DEVICE __device__ __forceinline__
#define REFLUID_SHARED __shared__
#define REFLUID_UNROLL _Pragma("unroll")
#else
#define REFLUID_DEVICE inline
#define REFLUID_SHARED
#define REFLUID_UNROLL
#endif

#ifdef __CUDACC_RTC__
using int8_t = signed char;
using uint8_t = unsigned char;
using int16_t = short;
using uint16_t = unsigned short;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;
#else
#include <stdint.h>
#endif

namespace refluid::cuda {

inline constexpr int kThreadBits = 8;
inline constexpr int kThreads = 1 << kThreadBits;

// Memory for one block. Declare it REFLUID_SHARED.
template <typename T, int kCount>
struct Shared {
#ifndef __CUDACC__
  Shared() { __builtin_memset(static_cast<void*>(items), 0xff, sizeof(items)); }
#endif
  REFLUID_DEVICE T& operator[](int i) { return items[i]; }
  T items[kCount];
};

#ifdef __CUDACC__

struct Block {
  REFLUID_DEVICE int64_t index() const { return blockIdx.x; }

  // One phase: every thread calls work(its number), and then waits for the others.
  template <typename Work>
  REFLUID_DEVICE void EachThread(const Work& work) const {
    work(static_cast<int>(threadIdx.x));
    __syncthreads();
  }
};

// A variable of each thread that lasts from phase to phase. A thread may touch only its own.
template <typename T>
struct PerThread {
  REFLUID_DEVICE T& operator[](int /*thread*/) { return value; }
  REFLUID_DEVICE const T& operator[](int /*thread*/) const { return value; }
  T value;
};

#define REFLUID_ENTRY(Body)                                       \
  extern "C" __global__ void __launch_bounds__(kThreads)          \
      Run(const int* failed, const __grid_constant__ Body body) { \
    RunUnless(failed, body, Block());                             \
  }

#else

struct Block {
  int64_t index() const { return number; }

  // Each phase takes the threads in another order, which exposes races.
  template <typename Work>
  void EachThread(const Work& work) const {
    shuffle = shuffle * 1664525 + 1013904223;
    const uint32_t step = shuffle >> 16 | 1;
    const uint32_t first = shuffle >> 24;
    for (uint32_t i = 0; i < kThreads; ++i) work(static_cast<int>((first + i * step) % kThreads));
  }

  int64_t number;
  mutable uint32_t shuffle;
};

template <typename T>
struct PerThread : Shared<T, kThreads> {
  using Shared<T, kThreads>::operator[];
  const T& operator[](int thread) const { return this->items[thread]; }
};

#define REFLUID_ENTRY(Body)                                                      \
  extern "C" void Run(const int* failed, const void* body, const Block& block) { \
    RunUnless(failed, *static_cast<const Body*>(body), block);                   \
  }

#endif

// A step that has failed a check must leave the state as it was.
template <typename Body>
REFLUID_DEVICE void RunUnless(const int* failed, const Body& body, const Block& block) {
  if (failed == nullptr || *failed == 0) body(block);
}

}  // namespace refluid::cuda
