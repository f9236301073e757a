#pragma once

#include <cstdint>
#include <string>

namespace wring {

// Where a record came from: an input's number above its line. Adding n to a place moves it n lines on.
using Place = uint64_t;

constexpr int kLineBits = 40;
// For records that steps made, such as a summary's. Stays nowhere when lines are added.
constexpr Place kNowhere = 0;

// Line 0 of a newly registered input. Thread-safe.
Place register_input(const std::string& name);

inline uint64_t line_of(Place place) { return place & ((uint64_t{1} << kLineBits) - 1); }

// "FILE:LINE: ", or nothing.
std::string place_prefix(Place place);

}  // namespace wring
