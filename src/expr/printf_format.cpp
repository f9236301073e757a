// format(): printf's conversions, on exact decimals and rounding half away from zero as round() does.
#include <fmt/format.h>

#include <charconv>

#include "base/message.h"
#include "data/arithmetic.h"
#include "data/character.h"
#include "expr/makers.h"

namespace wring {
namespace {

// 0.DIGITS times 10^point. Zero has no digits.
class Digits {
 public:
  explicit Digits(const Number& number) {
    const Scaled value = printed_value(number);
    const UInt128 units = magnitude(value.units);
    char* end = units >> 64 == 0 ? std::to_chars(text_, std::end(text_), static_cast<uint64_t>(units)).ptr
                                 : fmt::format_to(text_, "{}", units);
    size_ = units == 0 ? 0 : static_cast<int>(end - text_);
    point_ = units == 0 ? 1 : size_ - value.scale;
    negative_ = value.units < 0;
  }

  int point() const { return point_; }
  bool negative() const { return negative_ && size_ > 0; }
  char operator[](int i) const { return i >= 0 && i < size_ ? text_[i] : '0'; }

  int significant() const {
    int count = size_;
    while (count > 0 && text_[count - 1] == '0') --count;
    return count;
  }

  void round(int kept) {
    if (kept >= size_) return;
    const bool up = (*this)[kept] >= '5';
    size_ = std::max(kept, 0);
    if (!up) return;
    while (size_ > 0 && text_[size_ - 1] == '9') --size_;
    if (size_ == 0) {
      text_[size_++] = '0';
      ++point_;
    }
    ++text_[size_ - 1];
  }

 private:
  char text_[kMaxDigits + 2];
  int size_;
  int point_;
  bool negative_;
};

class NumberFormat {
 public:
  NumberFormat(const Argument& format, char decimal_mark) : mark_(decimal_mark) {
    std::string_view rest = format.constant_text("the format");
    // A bare count is a number of places.
    if (!rest.empty() && read_amount(rest, precision_) && rest.empty()) return;
    rest = format.constant->field().view();
    precision_ = -1;
    const bool good = read_text(rest, before_) && read_conversion(rest) && !read_text(rest, after_);
    if (good) return;
    throw ProgramError(
        format.span,
        "{} is not a number format: it needs one conversion, such as %.2f, %,.2f, %05d, %.3e, %g "
        "or %x, with a width and precision up to {}; %% is a percent sign",
        show(format.constant->field().view()), kLargest);
  }

  // Nothing if the conversion cannot show the number.
  std::optional<Field> write(const Number& number, size_t row, TextRoom& room) const {
    char body[2 * kLargest + 1024];
    Digits digits(number);
    const char* end = (conversion_ | 0x20) == 'x' ? write_hex(number, body) : write_decimal(digits, body);
    if (end == nullptr) return std::nullopt;
    const char sign = digits.negative() ? '-' : plus_;
    const int spare = std::max(width_ - static_cast<int>(end - body) - (sign != 0 ? 1 : 0), 0);
    const size_t size = before_.size() + (sign != 0 ? 1 : 0) + spare + (end - body) + after_.size();
    char* begin = room.take(size, row);
    char* out = std::copy(before_.begin(), before_.end(), begin);
    if (!left_ && !zeros_) out = std::fill_n(out, spare, ' ');
    if (sign != 0) *out++ = sign;
    if (!left_ && zeros_) out = std::fill_n(out, spare, '0');
    out = copy_padded(out, body, end - body);
    std::copy(after_.begin(), after_.end(), left_ ? std::fill_n(out, spare, ' ') : out);
    return Field(begin, size);
  }

 private:
  static constexpr int kLargest = 1000;

  // Returns whether it stopped after the % of a conversion.
  static bool read_text(std::string_view& rest, std::string& text) {
    while (!rest.empty()) {
      const bool converts = rest[0] == '%' && !rest.starts_with("%%");
      if (!converts) text += rest[0];
      rest.remove_prefix(rest.starts_with("%%") ? 2 : 1);
      if (converts) return true;
    }
    return false;
  }

  static bool read_amount(std::string_view& rest, int& amount) {
    for (amount = 0; !rest.empty() && is_digit(rest[0]) && amount <= kLargest; rest.remove_prefix(1))
      amount = amount * 10 + rest[0] - '0';
    return amount <= kLargest;
  }

  void read_flags(std::string_view& rest) {
    for (; !rest.empty() && std::string_view("-+ 0,'").find(rest[0]) != std::string_view::npos;
         rest.remove_prefix(1)) {
      left_ |= rest[0] == '-';
      zeros_ |= rest[0] == '0';
      grouped_ |= rest[0] == ',' || rest[0] == '\'';
      if (rest[0] == '+' || rest[0] == ' ') plus_ = rest[0];
    }
  }

  bool read_conversion(std::string_view& rest) {
    read_flags(rest);
    if (!read_amount(rest, width_)) return false;
    if (rest.starts_with('.') && !read_amount(rest = rest.substr(1), precision_)) return false;
    while (rest.starts_with('l')) rest.remove_prefix(1);
    if (rest.empty() || std::string_view("difeEgGxX").find(rest[0]) == std::string_view::npos) return false;
    conversion_ = rest[0] == 'i' ? 'd' : rest[0];
    rest.remove_prefix(1);
    return true;
  }

  char* write_hex(const Number& number, char* out) const {
    const Number whole = round_to(number, 0, Rounding::floor);
    if (!whole.is_decimal() || whole.units() < 0 || compare(whole, number) != 0) return nullptr;
    const auto units = static_cast<UInt128>(whole.units());
    const int least = std::max(precision_, 1);
    return conversion_ == 'x' ? fmt::format_to(out, "{:0{}x}", units, least)
                              : fmt::format_to(out, "{:0{}X}", units, least);
  }

  // `point` digits stand before the mark.
  char* write_fixed(const Digits& digits, int point, int least_whole, int places, char* out) const {
    for (int left = std::max(point, least_whole); left > 0; --left) {
      *out++ = digits[point - left];
      if (grouped_ && left > 1 && left % 3 == 1) *out++ = mark_ == '.' ? ',' : '.';
    }
    if (places > 0) *out++ = mark_;
    for (int i = 0; i < places; ++i) *out++ = digits[point + i];
    return out;
  }

  char* write_decimal(Digits& digits, char* out) const {
    int places = conversion_ == 'd' ? 0 : precision_ < 0 ? 6 : precision_;
    if (conversion_ == 'd' || conversion_ == 'f') {
      digits.round(digits.point() + places);
      return write_fixed(digits, digits.point(), conversion_ == 'd' ? std::max(precision_, 1) : 1, places,
                         out);
    }
    const bool general = (conversion_ | 0x20) == 'g';
    const int kept = general ? std::max(places, 1) : places + 1;
    digits.round(kept);
    const int exponent = digits.point() - 1;
    if (general && exponent >= -4 && exponent < kept) {
      return write_fixed(digits, digits.point(), 1, digits.significant() - digits.point(), out);
    }
    if (general) places = digits.significant() - 1;
    return fmt::format_to(write_fixed(digits, 1, 1, places, out), "{}{:+03}", conversion_ >= 'a' ? 'e' : 'E',
                          exponent);
  }

  std::string before_;
  std::string after_;
  char mark_;
  char conversion_ = 'f';
  char plus_ = 0;
  int width_ = 0;
  int precision_ = -1;
  bool left_ = false;
  bool zeros_ = false;
  bool grouped_ = false;
};

}  // namespace

ExprPtr make_format(const Call& call) {
  // printf has the format first.
  const ast::Expr& first = call.tree.arguments[0];
  const size_t format_at =
      first.kind == ast::Expr::Kind::string && first.text.find('%') != std::string::npos ? 0 : 1;
  ExprNode::Traits traits = call.traits(Type::field);
  traits.info.decimal = {call.scope.schema.decimal_mark};
  const NumberFormat format(call[format_at], traits.info.decimal.mark);
  return make_node(std::move(traits),
                   [format, value = as_number(call[1 - format_at]), name = ast::describe(call.tree)](
                       const Batch& batch, Arena& arena, Field* out) {
                     const Values<Number> numbers = value.numbers(batch, arena);
                     TextRoom room(arena, name);
                     for (size_t i = 0; i < batch.size; ++i) {
                       const auto text = numbers[i].missing() ? Field() : format.write(numbers[i], i, room);
                       if (!text)
                         throw RowError(i, "{}, but %x needs a whole number from 0",
                                        describe_value(value.info, format_number(numbers[i], arena)));
                       out[i] = *text;
                     }
                   });
}

}  // namespace wring
