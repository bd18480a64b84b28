#include "base/net/curl_plugin.hpp"

#include <curl/curl.h>

#include <mutex>

#include "base/error.hpp"
#include "base/os/files.hpp"
#include "base/os/system.hpp"
#include "base/text.hpp"

namespace voxscope::web {
namespace {

// To connect, and then without a byte.
constexpr long patience_seconds = 10;

/// It keeps its connection open from one request to the next.
using Connection = Owned<CURLM, curl_multi_cleanup>;

class Connections {
 public:
  // Never destroyed, since requests may still be ending when the program does.
  static Connections& idle() {
    static Connections& only = *new Connections;
    return only;
  }

  Connection take() {
    const std::scoped_lock lock(mutex_);
    if (sessions_.empty()) return Connection(curl_multi_init());
    Connection last = std::move(sessions_.back());
    sessions_.pop_back();
    return last;
  }

  void put_back(Connection session) {
    const std::scoped_lock lock(mutex_);
    sessions_.push_back(std::move(session));
  }

 private:
  Connections() {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) refuse("libcurl cannot start");
  }

  std::mutex mutex_;
  std::vector<Connection> sessions_;
};

/// The libcurl in the wheel would look where it was built. Empty leaves the choice to it.
std::string certificate_file(bool is_s3) {
  for (const char* name : {is_s3 ? "AWS_CA_BUNDLE" : "", "SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (std::string file = environment_variable(name); !file.empty()) return file;
  }
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (may_read(file)) return file;
  }
  return "";
}

bool may_pass(CURLcode code) {
  return code != CURLE_PEER_FAILED_VERIFICATION && code != CURLE_SSL_CACERT_BADFILE &&
         code != CURLE_URL_MALFORMAT && code != CURLE_UNSUPPORTED_PROTOCOL &&
         code != CURLE_TOO_MANY_REDIRECTS && code != CURLE_COULDNT_RESOLVE_HOST;
}

class Transfer : Immovable {
 public:
  Transfer(const WebAddress& address, const ByteRange& range, const TakeBody& take) : take_(take) {
    if (!session_ || !handle_) throw std::bad_alloc();
    set(CURLOPT_URL, address.url.c_str());
    set(CURLOPT_USERAGENT, "voxscope");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_CONNECTTIMEOUT, patience_seconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, patience_seconds);
    set(CURLOPT_BUFFERSIZE, 256L << 10);
    set(CURLOPT_WRITEFUNCTION, on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, address.url.starts_with("https") ? "https" : "http,https");
    set(CURLOPT_MAXREDIRS, 8L);
    if (const std::string file = certificate_file(address.is_s3); !file.empty())
      set(CURLOPT_CAINFO, file.c_str());
    ask_for(range);
    if (address.access_key.empty()) {
      // libcurl keeps a password from any other host.
      set(CURLOPT_FOLLOWLOCATION, 1L);
    } else {
      sign(address);
    }
    if (curl_multi_add_handle(session_.get(), handle_.get()) != CURLM_OK) throw std::bad_alloc();
  }
  ~Transfer() {
    curl_multi_remove_handle(session_.get(), handle_.get());
    idle_.put_back(std::move(session_));
  }

  Response run(const Progress& progress) {
    int running = 1;
    while (curl_multi_perform(session_.get(), &running) == CURLM_OK && running > 0) {
      curl_multi_poll(session_.get(), nullptr, 0, 20, nullptr);
      progress.check();
    }
    if (thrown_) std::rethrow_exception(thrown_);
    const CURLMsg* message = curl_multi_info_read(session_.get(), &running);
    const CURLcode code = message == nullptr ? CURLE_RECV_ERROR : message->data.result;
    read_headers();
    answer_.explanation += header("WWW-Authenticate");
    if (code == CURLE_OK || has_enough_) return answer_;
    answer_.trouble = error_text_[0] != 0 ? error_text_.data() : curl_easy_strerror(code);
    if (code == CURLE_OPERATION_TIMEDOUT)
      answer_.trouble = fmt::format("timed out: nothing came for {} s", patience_seconds);
    answer_.may_pass = may_pass(code);
    return answer_;
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK)
      refuse("the request cannot be made: {}", curl_easy_strerror(code));
  }

  void ask_for(const ByteRange& range) {
    // With this, what a server has stored with an encoding is decoded.
    if (range.kind == ByteRange::Kind::all) return set(CURLOPT_ACCEPT_ENCODING, "identity");
    const std::string bytes =
        range.kind == ByteRange::Kind::last
            ? fmt::format("-{}", range.size)
            : fmt::format("{}-{}", range.offset, range.offset + range.size - 1);
    set(CURLOPT_RANGE, bytes.c_str());
  }

  /// Such a request follows no redirection, which would take the token along.
  void sign(const WebAddress& address) {
    set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", address.region).c_str());
    set(CURLOPT_USERNAME, address.access_key.c_str());
    set(CURLOPT_PASSWORD, address.secret_key.c_str());
    if (address.session_token.empty()) return;
    headers_.reset(curl_slist_append(
        nullptr, fmt::format("x-amz-security-token: {}", trimmed(address.session_token)).c_str()));
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  std::string_view header(const char* name) {
    curl_header* found = nullptr;
    return curl_easy_header(handle_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
               ? found->value
               : "";
  }

  void read_headers() {
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &answer_.status);
    answer_.length = parse_number<std::int64_t>(header("Content-Length"));
    // "bytes 100-199/1000"
    if (const auto parts = words(header("Content-Range"), " -/"); parts.size() == 4) {
      answer_.first_offset = parse_number<std::int64_t>(parts[1]);
      answer_.file_length = parse_number<std::int64_t>(parts[3]);
    }
    answer_.bucket_region = header("x-amz-bucket-region");
    // In seconds or as a date.
    curl_off_t wait = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RETRY_AFTER, &wait);
    answer_.retry_after_seconds = static_cast<double>(wait);
  }

  static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t size, void* transfer) {
    Transfer& self = *static_cast<Transfer*>(transfer);
    try {
      if (self.answer_.status == 0) self.read_headers();
      const bool is_success = self.answer_.status == 200 || self.answer_.status == 206;
      // The page that explains an error is read too, so that the connection can serve again.
      self.ignored_bytes_ += is_success ? 0 : size;
      self.answer_.received += is_success ? static_cast<std::int64_t>(size) : 0;
      if (!is_success && self.answer_.explanation.size() < 4096)
        self.answer_.explanation.append(bytes, size);
      self.has_enough_ = is_success
                             ? !self.take_(self.answer_, std::as_bytes(std::span(bytes, size)))
                             : self.ignored_bytes_ > (1 << 20);
    } catch (...) {
      self.thrown_ = std::current_exception();
    }
    return self.has_enough_ || self.thrown_ ? CURL_WRITEFUNC_ERROR : size;
  }

  const TakeBody& take_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  Connections& idle_ = Connections::idle();
  Connection session_ = idle_.take();
  Owned<curl_slist, curl_slist_free_all> headers_;
  Owned<CURL, curl_easy_cleanup> handle_{curl_easy_init()};
  Response answer_;
  std::size_t ignored_bytes_ = 0;
  bool has_enough_ = false;
  std::exception_ptr thrown_;
};

Response request(const WebAddress& address, const ByteRange& range, const TakeBody& take,
                 const Progress& progress) {
  return Transfer(address, range, take).run(progress);
}

UrlParts split(const std::string& url) {
  const Owned<CURLU, curl_url_cleanup> parsed(curl_url());
  if (const CURLUcode code = curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(),
                                          CURLU_ALLOW_SPACE | CURLU_PATH_AS_IS);
      code != CURLUE_OK) {
    const std::size_t rest = url.find("://") + 3;
    return {.scheme = lower_case(url.substr(0, rest)),
            .user = url.substr(rest, url.find('#') - rest),
            .problem = curl_url_strerror(code)};
  }
  const auto part = [&](CURLUPart which, const std::string& sign = "") {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, 0);
    const Owned<char, curl_free> owner(text);
    return owner ? sign + text : "";
  };
  const std::string user = part(CURLUPART_USER) + part(CURLUPART_PASSWORD, ":");
  return {.scheme = part(CURLUPART_SCHEME) + "://",
          .user = user.empty() ? "" : user + "@",
          .host = part(CURLUPART_HOST) + part(CURLUPART_PORT, ":"),
          .path = part(CURLUPART_PATH),
          .query = part(CURLUPART_QUERY, "?")};
}

std::string escape(char letter) {
  return Owned<char, curl_free>(curl_easy_escape(nullptr, &letter, 1)).get();
}

}  // namespace

extern "C" const Curl voxscope_curl{request, split, escape};

}  // namespace voxscope::web
