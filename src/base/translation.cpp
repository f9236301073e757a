#include "base/translation.h"

#include <cctype>
#include <string>

namespace wring {

const char* translate(std::string_view word, std::span<const Translation> table) {
  std::string padded = ' ' + std::string(word) + ' ';
  for (char& c : padded) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const Translation& row : table) {
    if (row.words.find(padded) != std::string_view::npos) return row.advice;
  }
  return nullptr;
}

}  // namespace wring
