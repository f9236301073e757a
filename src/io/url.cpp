#include "io/url.h"

#include <curl/curl.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "io/lazy_library.h"
#include "io/read_ahead.h"
#include "io/waiting.h"

#define CURL_CALL(function) WRING_LAZY(kCurlLibrary, curl_##function)

namespace wring {
namespace {

constexpr LazyLibrary kCurlLibrary = {"libcurl.so.4", "reading a URL"};

// Uses the multi interface, because only that lets a silent transfer be cancelled promptly.
class Transfer {
 public:
  Transfer(const std::string& url, const PushBytes& push)
      : name_(printable(without_password(url))),
        push_(push),
        easy_(CURL_CALL(easy_init)(), CURL_CALL(easy_cleanup)),
        multi_(CURL_CALL(multi_init)(), CURL_CALL(multi_cleanup)) {
    if (!easy_ || !multi_) throw std::bad_alloc();
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https,ftp");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 20L);
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_BUFFERSIZE, static_cast<long>(256 * kKiB));
    set(CURLOPT_USERAGENT, "wring");
    if (const char* bundle = std::getenv("CURL_CA_BUNDLE"); bundle != nullptr && *bundle != 0)
      set(CURLOPT_CAINFO, bundle);
    set(CURLOPT_ERRORBUFFER, reason_);
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_WRITEDATA, this);
    CURL_CALL(multi_add_handle)(multi_.get(), easy_.get());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { CURL_CALL(multi_remove_handle)(multi_.get(), easy_.get()); }

  void run(const std::atomic<bool>& interrupted) {
    int running = 0;
    while (CURL_CALL(multi_perform)(multi_.get(), &running) == CURLM_OK && running > 0) {
      if (interrupted) throw Cancelled();
      throw_if_unwanted();
      CURL_CALL(multi_poll)(multi_.get(), nullptr, 0, kWaitSlice.count(), nullptr);
    }
    if (failure_) std::rethrow_exception(failure_);
    const CURLMsg* message = CURL_CALL(multi_info_read)(multi_.get(), &running);
    const CURLcode result = message == nullptr ? CURLE_RECV_ERROR : message->data.result;
    if (result == CURLE_OK) return check_status();
    throw Error("{}: the download {}: {}", name_, result == CURLE_PARTIAL_FILE ? "was cut short" : "failed",
                printable(reason_[0] != 0 ? reason_ : CURL_CALL(easy_strerror)(result)));
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode result = CURL_CALL(easy_setopt)(easy_.get(), option, value); result != CURLE_OK) {
      throw Error("{}: the download failed: {}", name_, CURL_CALL(easy_strerror)(result));
    }
  }

  // To curl, a redirection that leads nowhere is a success, and its page is the data.
  void check_status() const {
    long status = 0;
    CURL_CALL(easy_getinfo)(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    if (status >= 300) throw Error("{}: the download failed: the server answered {}", name_, status);
  }

  static size_t receive(char* data, size_t, size_t size, void* context) {
    auto& self = *static_cast<Transfer*>(context);
    try {
      self.check_status();
      self.push_({data, size});
      return size;
    } catch (...) {
      self.failure_ = std::current_exception();
      return 0;
    }
  }

  std::string name_;
  const PushBytes& push_;
  char reason_[CURL_ERROR_SIZE] = {};
  std::exception_ptr failure_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_;
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi_;
};

}  // namespace

bool is_url(std::string_view path) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"http://", "https://", "ftp://"},
      [path](std::string_view scheme) { return equal_ignoring_case(path.substr(0, scheme.size()), scheme); });
}

std::string without_password(const std::string& url) {
  const size_t host = url.find("://") + 3;
  const size_t at = url.rfind('@', url.find_first_of("/?#", host));
  return at == std::string::npos ? url : url.substr(0, host) + url.substr(at + 1);
}

std::unique_ptr<ByteSource> download(const std::string& url, const std::atomic<bool>& interrupted) {
  [[maybe_unused]] static const CURLcode initialised = CURL_CALL(global_init)(CURL_GLOBAL_DEFAULT);
  return pull_from([url, &interrupted](const PushBytes& push) { Transfer(url, push).run(interrupted); },
                   2 * kMiB);
}

}  // namespace wring
