// Finds where JSON records start and end, without parsing them.
#pragma once

#include "format/line_cursor.h"

namespace wring {

enum class JsonFraming : uint8_t {
  lines,    // An object on each line.
  objects,  // Objects one after another, whatever the lines.
  array,    // The elements of an array, whose opening bracket is already passed.
};

// `padded` starts with a brace.
bool starts_with_two_objects(std::string_view padded);

class JsonCursor {
 public:
  struct Item {
    std::string_view text = {};  // Empty for what stands between records.
    size_t size = 0;             // 0 if nothing complete is left.
    size_t lines = 0;
    const char* fault = nullptr;  // The framing is broken here, so no later record can be trusted.
  };

  JsonCursor(JsonFraming framing, std::string_view padded, bool at_end)
      : framing_(framing), rest_(padded), at_end_(at_end), lines_(padded, at_end) {}

  Item next() { return framing_ == JsonFraming::lines ? next_line() : next_object(); }

 private:
  Item next_line();
  Item next_object();
  Item take(std::string_view text, size_t size);

  JsonFraming framing_;
  std::string_view rest_;
  bool at_end_;
  bool array_closed_ = false;
  LineCursor lines_;
};

// As Scanner::guess_cut().
size_t guess_json_cut(JsonFraming framing, std::string_view window);

inline constexpr char kJsonSpace[] = " \t\r\n";

}  // namespace wring
