#include "data/place.h"

#include <fmt/core.h>

#include <mutex>
#include <vector>

#include "base/message.h"

namespace wring {
namespace {
std::mutex inputs_mutex;
std::vector<std::string> input_names;
}  // namespace

Place register_input(const std::string& name) {
  const std::lock_guard lock(inputs_mutex);
  input_names.push_back(name);
  return Place{input_names.size()} << kLineBits;
}

std::string place_prefix(Place place) {
  const std::lock_guard lock(inputs_mutex);
  const size_t input = place >> kLineBits;
  if (input == 0 || input > input_names.size()) return "";
  return fmt::format("{}:{}: ", printable(input_names[input - 1]), line_of(place));
}

}  // namespace wring
