// Each line is a field. Reading it must agree between kernels, with strtod, with printing and with sorting.
#include <string>
#include <vector>

#include "base/settings.h"
#include "data/number.h"
#include "data/order_key.h"
#include "fuzzing.h"

namespace wring {
namespace {

std::string describe(const Number& number, Arena& arena) {
  return std::string(number.is_text() ? "text" : format_number(number, arena).view());
}

std::vector<Number> read_all(const std::vector<Field>& fields, bool simd) {
  settings().simd = simd;
  std::vector<Number> numbers(fields.size());
  read_numbers(fields.data(), fields.size(), '.', numbers.data());
  return numbers;
}

std::string_view key_of(const Field& field, Arena& arena) {
  char* const key = arena.text(max_key_size(field.size));
  ValueKind kind{};
  return {key, static_cast<size_t>(encode_value(key, field, '.', kind) - key)};
}

const char* sign(int order) { return order < 0 ? "less" : order > 0 ? "greater" : "equal"; }

// Adding zero makes the two zeros one.
std::string shown(double value) { return fmt::format("{}", value + 0.0); }

}  // namespace
}  // namespace wring

void fuzz(std::string_view input) {
  using namespace wring;
  Arena arena;
  std::vector<Field> fields;
  while (!input.empty()) fields.emplace_back(arena.copy(take_line(input)));
  const std::vector<Number> scalar = read_all(fields, false);
  const std::vector<Number> numbers = read_all(fields, true);

  for (size_t i = 0; i < fields.size(); ++i) {
    require_equal(describe(numbers[i], arena), describe(scalar[i], arena), "SIMD against scalar");
    require_equal(sign(key_of(fields[i], arena).compare(key_of(fields[0], arena))),
                  sign(compare_values(fields[i], '.', fields[0], '.')), "keys against comparison");
    if (!numbers[i].is_number()) continue;
    const std::string value = shown(to_double(numbers[i]));
    require_equal(value, shown(std::strtod(std::string(fields[i].view()).c_str(), nullptr)),
                  "against strtod");
    require_equal(value, shown(to_double(read_number(format_number(numbers[i], arena), '.'))), "read back");
  }
}
