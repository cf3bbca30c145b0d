// Usage: TARGET RUNS FILE...
// Drives a fuzz target without libFuzzer: gives it each file, and RUNS seeded mutations of them.

#include <cstdint>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size);

namespace {

void Mutate(std::string& bytes, std::mt19937_64& random) {
  constexpr int64_t kExtremes[] = {0, -1, INT32_MAX, int64_t{1} << 32, INT64_MAX, INT64_MIN};
  const size_t at = random() % (bytes.size() + 1);
  const size_t count = 1 + random() % 8;
  const int64_t extreme = kExtremes[random() % std::size(kExtremes)];
  switch (random() % 6) {
    case 0:
      bytes.erase(at, count);
      break;
    case 1:
      bytes.insert(random() % (at + 1), bytes.substr(at, count));
      break;
    case 2:
      bytes.replace(at, count, reinterpret_cast<const char*>(&extreme), count);
      break;
    case 3:
      bytes.insert(at, std::to_string(extreme));
      break;
    default:
      if (at < bytes.size()) bytes[at] = static_cast<char>(bytes[at] ^ 1 << (count - 1));
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> seeds;
  for (int i = 2; i < argc; ++i) {
    std::ifstream file(argv[i], std::ios::binary);
    if (!file) return 2;
    const std::string& seed =
        seeds.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
    LLVMFuzzerTestOneInput(seed.data(), seed.size());
  }
  if (seeds.empty()) return 2;

  std::mt19937_64 random(1);
  for (int run = std::stoi(argv[1]); run > 0; --run) {
    std::string bytes = seeds[run % seeds.size()];
    do Mutate(bytes, random);
    while (random() % 2 == 0);
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
}
