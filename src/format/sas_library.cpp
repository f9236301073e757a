#include "format/sas_library.h"

#include <readstat.h>

#include <algorithm>
#include <cmath>

#include "base/buffer.h"
#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"
#include "io/lazy_library.h"

namespace wring {
namespace {

constexpr LazyLibrary kReadStat{"libreadstat.so.1", "reading SAS files"};
#define READSTAT(function) WRING_LAZY(kReadStat, readstat_##function)

constexpr size_t kCard = 80;

// What fills a transport file's last record.
bool is_padding(std::string_view bytes) {
  return bytes.size() < kCard &&
         std::ranges::all_of(bytes, [](char byte) { return byte == ' ' || byte == 0; });
}

// One pass of ReadStat over a file. Exceptions must not cross its C frames, so they are kept until it
// returns.
class Pass {
 public:
  explicit Pass(const SasFile& file) : file_(file), parser_(READSTAT(parser_init)(), READSTAT(parser_free)) {
    if (!parser_) throw std::bad_alloc();
    READSTAT(set_open_handler)(parser(), [](const char*, void*) { return 0; });
    READSTAT(set_close_handler)(parser(), [](void*) { return 0; });
    READSTAT(set_update_handler)
    (parser(), [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
    READSTAT(set_seek_handler)
    (parser(),
     [](readstat_off_t offset, readstat_io_flags_t from, void* self) { return of(self).seek(offset, from); });
    READSTAT(set_read_handler)
    (parser(), [](void* out, size_t size, void* self) {
      ssize_t count = -1;
      of(self).guarded([&] { count = of(self).read(static_cast<char*>(out), size); });
      return count;
    });
    READSTAT(set_io_ctx)(parser(), this);
    if (file.encoding) READSTAT(set_file_character_encoding)(parser(), file.encoding->c_str());
  }

  static Pass& of(void* self) { return *static_cast<Pass*>(self); }
  readstat_parser_t* parser() const { return parser_.get(); }

  template <class Work>
  int guarded(const Work& work) {
    try {
      work();
      return READSTAT_HANDLER_OK;
    } catch (...) {
      failure_ = std::current_exception();
      return READSTAT_HANDLER_ABORT;
    }
  }

  void run() {
    const readstat_error_t error =
        (file_.is_transport ? READSTAT(parse_xport) : READSTAT(parse_sas7bdat))(parser(), "", this);
    if (failure_) std::rethrow_exception(failure_);
    if (error == READSTAT_OK || error == READSTAT_ERROR_USER_ABORT) return;
    const bool is_about_text =
        error == READSTAT_ERROR_UNSUPPORTED_CHARSET || error == READSTAT_ERROR_CONVERT_BAD_STRING;
    throw Error("{}: cannot be read as {}: {}; {}", printable(file_.name),
                file_.is_transport ? "xpt" : "sas7bdat", READSTAT(error_message)(error),
                is_about_text ? "give its encoding=" : "it may be cut short or damaged");
  }

  size_t variable_count = 0;
  std::vector<SasVariable> variables;
  const std::function<void(std::string_view, double)>* take = nullptr;

 private:
  readstat_off_t seek(readstat_off_t offset, readstat_io_flags_t from) {
    const auto size = static_cast<readstat_off_t>(file_.bytes.size());
    offset += from == READSTAT_SEEK_CUR   ? static_cast<readstat_off_t>(position_)
              : from == READSTAT_SEEK_END ? size
                                          : 0;
    if (offset < 0 || offset > size) return -1;
    position_ = offset;
    return offset;
  }

  // ReadStat asks for a transport file's rows one by one.
  ssize_t read(char* out, size_t size) {
    const uint64_t left = file_.bytes.size() - position_;
    const bool is_short = size > left;
    size = std::min<uint64_t>(size, left);
    if (position_ < window_start_ || position_ + size > window_start_ + window_.size()) {
      window_start_ = position_;
      window_.resize(std::min<uint64_t>(std::max(size, 64 * kKiB), left));
      file_.bytes.read_at(position_, window_.data(), window_.size());
    }
    window_.view().copy(out, size, position_ - window_start_);
    position_ += size;
    if (is_short && file_.is_transport && take != nullptr && !is_padding({out, size}))
      throw Error("{}: is cut short: it ends inside an observation", printable(file_.name));
    return static_cast<ssize_t>(size);
  }

  const SasFile& file_;
  std::unique_ptr<readstat_parser_t, void (*)(readstat_parser_t*)> parser_;
  std::exception_ptr failure_;
  uint64_t position_ = 0;
  uint64_t window_start_ = 0;
  Buffer window_;
};

// ReadStat would take a cut for the end, and a second data set's header for rows of the first.
void check_transport_file(const SasFile& file) {
  const uint64_t size = file.bytes.size();
  if (size % kCard != 0)
    throw Error("{}: is cut short: a transport file is made of whole 80-byte records", printable(file.name));
  Buffer cards;
  size_t members = 0;
  for (uint64_t offset = 0; offset < size; offset += cards.size()) {
    cards.resize(std::min<uint64_t>(size - offset, kCard * 2048));
    file.bytes.read_at(offset, cards.data(), cards.size());
    for (size_t at = 0; at < cards.size(); at += kCard)
      members += cards.view().substr(at).starts_with("HEADER RECORD*******MEMB") ? 1 : 0;
  }
  if (members > 1)
    throw Error("{}: holds {} data sets, and wring reads transport files with one", printable(file.name),
                members);
}

}  // namespace

std::vector<SasVariable> read_sas_variables(const SasFile& file) {
  if (file.is_transport) check_transport_file(file);
  Pass pass(file);
  READSTAT(set_metadata_handler)
  (pass.parser(), [](readstat_metadata_t* metadata, void* self) -> int {
    Pass::of(self).variable_count = metadata->var_count;
    return READSTAT_HANDLER_OK;
  });
  READSTAT(set_variable_handler)
  (pass.parser(), [](int, readstat_variable_t* variable, const char*, void* self) -> int {
    Pass& me = Pass::of(self);
    const int outcome = me.guarded([&] {
      me.variables.push_back({variable->name, variable->format, variable->type == READSTAT_TYPE_STRING});
    });
    return me.variables.size() == me.variable_count ? READSTAT_HANDLER_ABORT : outcome;
  });
  pass.run();
  return std::move(pass.variables);
}

void read_sas_values(const SasFile& file, const std::function<void(std::string_view, double)>& take) {
  Pass pass(file);
  pass.take = &take;
  READSTAT(set_value_handler)
  (pass.parser(), [](int, readstat_variable_t*, readstat_value_t value, void* self) {
    return Pass::of(self).guarded([&] {
      const bool is_text = value.type == READSTAT_TYPE_STRING;
      const bool is_missing = is_text || value.is_system_missing != 0 || value.is_tagged_missing != 0;
      (*Pass::of(self).take)(is_text && value.v.string_value != nullptr ? value.v.string_value : "",
                             is_missing ? NAN : value.v.double_value);
    });
  });
  pass.run();
}

}  // namespace wring
