#include "base/net/web.hpp"

#include <algorithm>
#include <fstream>
#include <thread>

#include "base/net/curl_plugin.hpp"
#include "base/os/system.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"

namespace voxscope {

class WebFolder::Receiver : Immovable {
 public:
  virtual ~Receiver() = default;

  /// Before each try.
  virtual void start() = 0;
  /// Returns whether it wants more.
  virtual bool take(const web::Response& answer, std::span<const std::byte> piece) = 0;
  /// Throws InputError unless it has what was asked for.
  virtual void finish(const web::Response& answer) = 0;
};

namespace {

using Kind = ByteRange::Kind;

constexpr int most_tries = 5;
constexpr double first_pause_seconds = 0.1;
// That a server may ask for.
constexpr double longest_pause_seconds = 120;
// For tries that bring nothing.
constexpr double retrying_seconds = 18;

/// A server may answer a request for a part with the whole file, so the part is cut out here.
class IntoMemory final : public WebFolder::Receiver {
 public:
  explicit IntoMemory(const ByteRange& range) : range_(range) {}

  void start() override {
    bytes.clear();
    received_ = 0;
  }

  bool take(const web::Response& answer, std::span<const std::byte> piece) override {
    const std::int64_t before = std::exchange(received_, received_ + std::ssize(piece));
    if (answer.status == 200 && range_.kind == Kind::part) {
      const auto place = [&](std::int64_t offset) {
        return piece.begin() + std::clamp<std::int64_t>(offset - before, 0, std::ssize(piece));
      };
      bytes.insert(bytes.end(), place(range_.offset), place(range_.offset + range_.size));
      return std::ssize(bytes) < range_.size;
    }
    if (before == 0)
      bytes.reserve(static_cast<std::size_t>(
          std::clamp<std::int64_t>(answer.length.value_or(0), 0, range_.size)));
    bytes.insert(bytes.end(), piece.begin(), piece.end());
    if (answer.status == 200 && range_.kind == Kind::last) {
      bytes.erase(bytes.begin(), bytes.end() - std::min(std::ssize(bytes), range_.size));
    } else {
      static_cast<void>(ByteRange::all_up_to(range_.size).within(received_));
    }
    return true;
  }

  void finish(const web::Response& answer) override {
    if (answer.status == 200) return static_cast<void>(range_.within(received_));
    const std::int64_t length =
        answer.file_length.value_or(answer.first_offset.value_or(0) + received_);
    if (std::pair(answer.first_offset.value_or(-1), received_) != range_.within(length))
      refuse("the server sent other bytes of it than were asked for");
  }

  ByteBuffer bytes;

 private:
  ByteRange range_;
  std::int64_t received_ = 0;
};

class IntoFile final : public WebFolder::Receiver {
 public:
  IntoFile(Path path, Progress& progress) : path_(std::move(path)), progress_(progress) {}

  void start() override {
    file_ = std::ofstream(path_, std::ios::binary);
    received_ = 0;
  }

  bool take(const web::Response& answer, std::span<const std::byte> piece) override {
    if (received_ == 0 && std::cmp_greater(answer.length.value_or(0), space(path_).available))
      refuse("its {} bytes do not fit in the folder for temporary files, which TMPDIR sets",
             *answer.length);
    received_ += std::ssize(piece);
    file_.write(reinterpret_cast<const char*>(piece.data()), std::ssize(piece));
    if (answer.length >= received_) progress_.report(received_, *answer.length);
    return file_.good();
  }

  void finish(const web::Response& answer) override {
    if (answer.status != 200) refuse("the server sent only a part of it");
    if (!file_.flush()) refuse("cannot keep a temporary copy of it: {}", system_error_text());
  }

 private:
  Path path_;
  Progress& progress_;
  std::ofstream file_;
  std::int64_t received_ = 0;
};

void pause_for(double seconds, const Progress& progress) {
  for (const Stopwatch waited; waited.milliseconds() < 1000 * seconds; progress.check())
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

/// As S3, Google, Azure and OAuth say it.
bool has_expired(const web::Response& answer) {
  return answer.status >= 400 && answer.status <= 403 &&
         holds_any(lower_case(answer.explanation), {"expired", "specified time frame"});
}

[[noreturn]] void refuse_access(const web::Response& answer, const WebAddress& address) {
  const long status = answer.status;
  if (has_expired(answer)) {
    throw AccessDenied(
        fmt::format("the token or signature has expired (HTTP {}). Get a new one", status), false);
  }
  const char* advice =
      !address.is_s3 ? ""
      : address.access_key.empty()
          ? ". If it is not public, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
          : ". Check the AWS variables";
  throw AccessDenied(fmt::format("the server denies access (HTTP {}){}", status, advice),
                     status == 403);
}

}  // namespace

bool WebFolder::fetch(std::string_view key, const ByteRange& range, Receiver& receiver,
                      const Progress& progress) {
  double fruitless_seconds = 0;
  double pause = first_pause_seconds;
  for (int tries = 1;; ++tries) {
    std::unique_lock lock(mutex_);
    const WebAddress address = address_of(url_, key, region_);
    lock.unlock();
    receiver.start();
    const Stopwatch since_start;
    const web::Response answer =
        web::curl().request(address, range, std::bind_front(&Receiver::take, &receiver), progress);
    const long status = answer.trouble.empty() ? answer.status : 0;
    if (status == 200 || status == 206) {
      receiver.finish(answer);
      return true;
    }
    if (status == 404) return false;
    if (address.is_s3 && !answer.bucket_region.empty() && answer.bucket_region != address.region &&
        tries == 1) {
      lock.lock();
      region_ = answer.bucket_region;
      continue;
    }
    if (status == 401 || status == 403 || has_expired(answer)) refuse_access(answer, address);
    if (status == 416) refuse("truncated: it ends before the bytes that are needed");
    const std::string cause =
        status == 0 ? answer.trouble : fmt::format("the server answers HTTP {}", status);
    const bool may_pass = answer.may_pass || status == 408 || status == 429 || status >= 500;
    if (answer.received == 0) fruitless_seconds += since_start.milliseconds() / 1000;
    if (!may_pass || tries == most_tries || fruitless_seconds > retrying_seconds) {
      const std::string text =
          cause + (may_pass && tries > 1 ? fmt::format(" (tried {} times)", tries) : "");
      if (status == 0) throw Unreachable(text);
      throw InputError(text);
    }
    if (answer.retry_after_seconds > longest_pause_seconds)
      throw Unreachable(fmt::format("{}, and asks to wait {} s before another try", cause,
                                    answer.retry_after_seconds));
    pause_for(std::max(pause, answer.retry_after_seconds), progress);
    pause *= 2.5;
  }
}

std::optional<ByteBuffer> WebFolder::get(std::string_view key, const ByteRange& range,
                                         const Progress& progress) {
  IntoMemory receiver(range);
  if (!fetch(key, range, receiver, progress)) return std::nullopt;
  return std::move(receiver.bytes);
}

bool WebFolder::download(const Path& to, Progress& progress) {
  IntoFile receiver(to, progress);
  return fetch("", ByteRange::all_up_to(INT64_MAX), receiver, progress);
}

}  // namespace voxscope
