#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <string>
#include <utility>

namespace refluid {

class Stream;

inline constexpr size_t kAlignment = 64;
inline constexpr size_t kDeviceAlignment = 256;

class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(std::string message) : message_(std::move(message)) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

// Uninitialised, aligned memory of the stream's device, or else of the host. Throws OutOfMemory.
std::shared_ptr<std::byte> Allocate(size_t bytes, Stream* stream = nullptr);

// A size of at least `needed` to follow `held`, such that sizes that creep up seldom outgrow it.
size_t GrownSize(size_t held, size_t needed);

// Memory that only grows, and keeps its contents only while it does not.
class Arena {
 public:
  std::byte* Reserve(size_t bytes, Stream* stream = nullptr) {
    if (bytes > bytes_ || memory_ == nullptr) Grow(bytes, stream);
    return memory_.get();
  }
  std::byte* data() const { return memory_.get(); }

 private:
  void Grow(size_t bytes, Stream* stream);

  std::shared_ptr<std::byte> memory_;
  size_t bytes_ = 0;
};

}  // namespace refluid
