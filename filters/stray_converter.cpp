#include "filters/stray_converter.h"

#include "base/error.h"
#include "base/message.h"
#include "filters/char_decoder.h"

namespace wring {

StrayConverter::StrayConverter(const std::string& code_page) {
  CharDecoder decoder(code_page);
  if (!decoder.is_code_page()) {
    throw UsageError(
        "stray bytes need a code page such as windows-1252, not {}; --encoding converts the whole input",
        show(code_page));
  }
  for (size_t i = 0; i < meanings_.size(); ++i) {
    if (const std::optional<char32_t> code = decoder.code_of(static_cast<char>(0x80 + i)))
      meanings_[i] = encode_character(*code);
  }
}

void StrayConverter::feed(std::string_view padded, Buffer& out) {
  text_.append(padded);
  convert(text_.size() - unfinished_tail(text_.view()), out);
}

void StrayConverter::finish(Buffer& out) { convert(text_.size(), out); }

void StrayConverter::convert(size_t size, Buffer& out) {
  const std::string_view text = text_.view().substr(0, size);
  if (found_.size() < size) found_.resize(size);
  const size_t count = strays_.find_all(text, found_.data());
  size_t done = 0;
  for (size_t i = 0; i < count; ++i) {
    const std::string& meaning = meanings_[text[found_[i]] & 0x7F];
    if (meaning.empty()) continue;
    out.append(text.substr(done, found_[i] - done));
    out.append(meaning);
    done = found_[i] + 1;
    ++count_;
  }
  out.append(text.substr(done));
  text_.erase_front(size);
}

}  // namespace wring
