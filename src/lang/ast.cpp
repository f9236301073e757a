#include "lang/ast.h"

#include "base/message.h"
#include "data/character.h"
#include "lang/lexer.h"

namespace wring::ast {
namespace {

constexpr size_t kLongest = 60;

bool is_infix(const Expr& tree) {
  if (tree.kind != Expr::Kind::call) return false;
  return tree.text == "and" || tree.text == "or" || tree.text == "in" || spell_name(tree.text) != tree.text;
}

void append(const Expr& tree, std::string& out);

void append_operand(const Expr& tree, std::string& out) {
  if (is_infix(tree)) out += '(';
  append(tree, out);
  if (is_infix(tree)) out += ')';
}

void append_list(const Expr& call, size_t first, std::string& out) {
  out += '(';
  for (size_t i = first; i < call.arguments.size() && out.size() <= kLongest; ++i) {
    if (i > first) out += ", ";
    if (!call.arguments[i].label.empty()) out += call.arguments[i].label + '=';
    append(call.arguments[i], out);
  }
  out += ')';
}

void append_call(const Expr& call, std::string& out) {
  if ((call.text == "negate" || call.text == "not") && call.arguments.size() == 1) {
    out += call.text == "not" ? "not " : "-";
    append_operand(call.arguments[0], out);
  } else if (!is_infix(call) || call.arguments.empty()) {
    out += call.text;
    append_list(call, 0, out);
  } else if (call.text == "in") {
    append_operand(call.arguments[0], out);
    out += " in ";
    append_list(call, 1, out);
  } else {
    for (size_t i = 0; i < call.arguments.size() && out.size() <= kLongest; ++i) {
      const char joined_by = call.arguments[i].joined_by;
      if (i > 0) out += ' ' + (joined_by != 0 ? std::string(1, joined_by) : call.text) + ' ';
      append_operand(call.arguments[i], out);
    }
  }
}

void append(const Expr& tree, std::string& out) {
  if (out.size() > kLongest) return;
  switch (tree.kind) {
    case Expr::Kind::column: out += spell_name(tree.text); break;
    case Expr::Kind::number: out += tree.text; break;
    case Expr::Kind::string:
    case Expr::Kind::parameter: out += show(tree.text); break;
    case Expr::Kind::call: append_call(tree, out); break;
    case Expr::Kind::range:
      out += spell_name(tree.arguments[0].text) + ".." + spell_name(tree.arguments[1].text);
      break;
  }
}

}  // namespace

std::string describe(const Expr& tree) {
  std::string out;
  append(tree, out);
  if (out.size() <= kLongest) return out;
  size_t size = kLongest;
  while (size > 0 && is_continuation(out[size])) --size;
  return out.substr(0, size) + "...";
}

}  // namespace wring::ast
