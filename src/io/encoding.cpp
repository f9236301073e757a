#include "io/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "base/error.h"
#include "base/message.h"
#include "io/lookahead.h"

namespace wring {

class Iconv {
 public:
  enum class Direction { to_utf8, from_utf8 };

  Iconv(const std::string& encoding, Direction direction) {
    // iconv takes "" for the locale's encoding, and a suffix such as //IGNORE as leave to lose characters.
    if (!encoding.empty() && encoding.find_first_not_of('/', encoding.find("//")) == std::string::npos) {
      handle_ = direction == Direction::to_utf8 ? iconv_open("UTF-8", encoding.c_str())
                                                : iconv_open(encoding.c_str(), "UTF-8");
    }
    if (handle_ == invalid()) {
      throw UsageError(
          "no encoding named {}; try windows-1252, latin1, utf-16 or ibm037, or see `iconv -l` for all",
          show(encoding));
    }
  }
  Iconv(const Iconv&) = delete;
  Iconv& operator=(const Iconv&) = delete;
  ~Iconv() { iconv_close(handle_); }

  // Takes what it converts off `in`. Returns 0, EILSEQ at a bad character, or EINVAL at an unfinished one.
  int convert(std::string_view& in, Buffer& out) {
    char* from = const_cast<char*>(in.data());
    size_t left = in.size();
    int problem = 0;
    while (left > 0 && (problem = step(&from, &left, out)) == E2BIG) {
    }
    in.remove_prefix(in.size() - left);
    return problem;
  }

  // Emits what a stateful encoding holds back, and returns to the initial state.
  void finish(Buffer& out) {
    size_t left = 0;
    step(nullptr, &left, out);
  }

 private:
  static iconv_t invalid() { return reinterpret_cast<iconv_t>(-1); }

  int step(char** from, size_t* left, Buffer& out) {
    size_t room = *left * 2 + 64;
    char* to = out.prepare(room);
    const int problem = iconv(handle_, from, left, &to, &room) == static_cast<size_t>(-1) ? errno : 0;
    out.commit(to);
    return problem;
  }

  iconv_t handle_ = invalid();
};

namespace {

class DecodedText final : public ByteSource {
 public:
  DecodedText(std::unique_ptr<ByteSource> source, std::string encoding, std::string name)
      : in_(std::move(source)),
        encoding_(std::move(encoding)),
        name_(std::move(name)),
        iconv_(encoding_, Iconv::Direction::to_utf8) {}

  size_t read(char* out, size_t capacity) override {
    while (taken_ == text_.size() && !ended_) convert_more();
    const size_t size = text_.view().copy(out, capacity, taken_);
    taken_ += size;
    return size;
  }

  bool ready() override { return taken_ < text_.size() || in_.never_waits(); }
  bool never_waits() const override { return in_.never_waits(); }

 private:
  void convert_more() {
    text_.clear();
    taken_ = 0;
    if (problem_ == EILSEQ) {
      throw Error(
          "{}:{}: the byte 0x{:02X} at offset {} is not valid in {}; name the right encoding=, or "
          "look at the bytes with `wring inspect`",
          printable(name_), line_, static_cast<unsigned char>(in_.buffered()[0]), offset_, encoding_);
    }
    if (!in_.fill()) {
      if (!in_.buffered().empty()) {
        throw Error(
            "{}:{}: the input ends inside a character of {}; it is cut short, or needs another encoding=",
            printable(name_), line_, encoding_);
      }
      iconv_.finish(text_);
      ended_ = true;
      return;
    }
    std::string_view rest = in_.buffered();
    problem_ = iconv_.convert(rest, text_);
    const size_t used = in_.buffered().size() - rest.size();
    in_.consume(used);
    offset_ += used;
    line_ += std::count(text_.data(), text_.end(), '\n');
  }

  Lookahead in_;
  std::string encoding_;
  std::string name_;
  Iconv iconv_;
  Buffer text_;
  size_t taken_ = 0;
  uint64_t offset_ = 0;
  uint64_t line_ = 1;
  int problem_ = 0;
  bool ended_ = false;
};

}  // namespace

void check_encoding(const std::string& encoding) { const Iconv probe(encoding, Iconv::Direction::to_utf8); }

std::unique_ptr<ByteSource> decode_text(std::unique_ptr<ByteSource> source, const std::string& encoding,
                                        const std::string& name) {
  if (equal_ignoring_case(encoding, "utf-8") || equal_ignoring_case(encoding, "utf8")) return source;
  return std::make_unique<DecodedText>(std::move(source), encoding, name);
}

TextEncoder::TextEncoder(const std::string& encoding)
    : iconv_(std::make_unique<Iconv>(encoding, Iconv::Direction::from_utf8)) {
  // The preamble is the part of the output that does not double with the input.
  Buffer once;
  Buffer twice;
  if (encode("a", once) == 1 && encode("aa", twice) == 2) {
    preamble_ = once.view().substr(0, 2 * once.size() - twice.size());
  }
}

TextEncoder::~TextEncoder() = default;

size_t TextEncoder::encode(std::string_view text, Buffer& out) {
  const size_t start = out.size();
  std::string_view rest = text;
  iconv_->convert(rest, out);
  iconv_->finish(out);
  if (!preamble_.empty() && out.view().substr(start).starts_with(preamble_)) {
    out.commit(std::copy(out.data() + start + preamble_.size(), out.end(), out.data() + start));
  }
  return text.size() - rest.size();
}

}  // namespace wring
