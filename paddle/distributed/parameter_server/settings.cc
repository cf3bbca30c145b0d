#include "paddle/distributed/parameter_server/settings.h"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include "paddle/base/error.h"
#include "paddle/base/flags.h"

namespace refluid::ps {
namespace {

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string PemFile(const char* variable) {
  const std::string path = Environment(variable);
  Require(!path.empty(), "TLS needs PADDLE_TLS_CA, PADDLE_TLS_CERT and PADDLE_TLS_KEY, but ",
          variable, " is not set.");
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  Require<ErrorKind::kIo>(text.str().find("-----BEGIN ") != std::string::npos, variable, " is ",
                          path, ", which is not a readable PEM file.");
  return text.str();
}

std::optional<Settings::Tls> TlsSettings() {
  const std::string paths =
      Environment("PADDLE_TLS_CA") + Environment("PADDLE_TLS_CERT") + Environment("PADDLE_TLS_KEY");
  if (paths.empty()) return std::nullopt;
  return {{PemFile("PADDLE_TLS_CA"), PemFile("PADDLE_TLS_CERT"), PemFile("PADDLE_TLS_KEY")}};
}

Duration DurationFlag(const std::string& name) {
  return Duration(std::get<int64_t>(GetFlag(name)));
}

}  // namespace

Settings Settings::Current() {
  std::random_device entropy;
  return {.job = Environment("PADDLE_JOB_ID"),
          .token = Environment("PADDLE_JOB_TOKEN"),
          .tls = TlsSettings(),
          .start_timeout = DurationFlag("FLAGS_rpc_deadline"),
          .failure_timeout = DurationFlag("FLAGS_rpc_failure_timeout"),
          .process = std::uniform_int_distribution<uint64_t>(1)(entropy)};
}

void Silence::Break() {
  was_broken_ = true;
  counted_until_ = Clock::now();
  length_ = {};
}

std::optional<std::string> Silence::Verdict() {
  const Clock::time_point now = Clock::now();
  length_ += std::min<Clock::duration>(now - counted_until_, settings_->failure_timeout / 3);
  counted_until_ = now;
  const Duration limit = was_broken_ ? settings_->failure_timeout : settings_->start_timeout;
  if (length_ < limit) return std::nullopt;
  const double seconds = std::chrono::duration<double>(limit).count();
  return was_broken_ ? Text("it was silent for ", seconds, " s (FLAGS_rpc_failure_timeout)")
                     : Text("it did not appear within ", seconds, " s (FLAGS_rpc_deadline)");
}

}  // namespace refluid::ps
