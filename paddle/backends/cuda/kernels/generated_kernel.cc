#include "paddle/backends/cuda/kernels/generated_kernel.h"

#include <nvrtc.h>

#include <map>
#include <memory>
#include <sstream>
#include <vector>

#include "paddle/backends/cuda/kernels/disk_cache.h"

namespace refluid::cuda {
namespace {

using Headers = std::map<std::string, const char*>;

// Puts each header in place of its first #include, so that one text says everything.
std::string Inline(const std::string& source, Headers& unused) {
  constexpr std::string_view kInclude = "#include \"";
  std::string whole;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kInclude)) {
      const std::string name(line.begin() + kInclude.size(), line.end() - 1);
      if (const auto header = unused.extract(name)) whole += Inline(header.mapped(), unused);
    } else if (line != "#pragma once") {
      whole += line + '\n';
    }
  }
  return whole;
}

void Check(nvrtcResult result, const char* call) {
  Require<ErrorKind::kDevice>(result == NVRTC_SUCCESS, call,
                              " failed: ", nvrtcGetErrorString(result), ".");
}

std::string RunNvrtc(const std::string& source, const std::vector<const char*>& options) {
  nvrtcProgram program = nullptr;
  Check(nvrtcCreateProgram(&program, source.c_str(), "generated.cu", 0, nullptr, nullptr),
        "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  const auto read = [&](auto get_size, auto get, const char* call) {
    size_t size = 0;
    Check(get_size(program, &size), call);
    std::string text(size, '\0');
    Check(get(program, text.data()), call);
    return text;
  };
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  if (result != NVRTC_SUCCESS) {
    Fail<ErrorKind::kDevice>(
        "NVRTC could not compile a kernel: ", nvrtcGetErrorString(result), ".\n",
        read(nvrtcGetProgramLogSize, nvrtcGetProgramLog, "nvrtcGetProgramLog").c_str());
  }
  return read(nvrtcGetCUBINSize, nvrtcGetCUBIN, "nvrtcGetCUBIN");
}

}  // namespace

GeneratedKernel* Compile(const std::string& source) {
  Headers headers = {
#include "portable_headers.inc"
  };
  const std::string whole = Inline(source, headers);
  const std::string architecture = Text("--gpu-architecture=sm_", ComputeCapability());
  // With no contraction, a value is the same in every loop that computes it, as on the CPU.
  const std::vector<const char*> options = {architecture.c_str(), "--std=c++20", "--fmad=false",
                                            "--device-as-default-execution-space", "--minimal"};
  int major = 0;
  int minor = 0;
  Check(nvrtcVersion(&major, &minor), "nvrtcVersion");
  return Load(whole, CachedOnDisk(Text(major, '.', minor, options, whole),
                                  [&] { return RunNvrtc(whole, options); }));
}

}  // namespace refluid::cuda
