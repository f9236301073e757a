// ~, regex_extract() and regex_replace().
#include <map>
#include <mutex>

#include "base/message.h"
#include "data/character.h"
#include "expr/makers.h"
#include "expr/regex.h"
#include "expr/text_builder.h"

namespace wring {
namespace {

// Lends each batch compiled forms of the pattern argument that no other worker is using.
class Patterns {
 public:
  explicit Patterns(Argument pattern) : pattern_(std::move(pattern)) {
    if (pattern_.constant == nullptr) return;
    const Regex regex(pattern_.constant->field().view());
    if (!regex.fault().empty()) throw ProgramError(pattern_.span, "bad regex: {}", regex.fault());
    groups_ = regex.groups();
  }

  // Nothing if the pattern varies.
  std::optional<size_t> groups() const { return groups_; }

  // Calls visit(row, regex) for each record.
  template <class Visit>
  void for_each(const Batch& batch, Arena& arena, const Visit& visit) {
    const Texts patterns = pattern_.texts(batch, arena);
    Compiled compiled = borrow();
    Regex* regex = nullptr;
    for (size_t i = 0; i < batch.size; ++i) {
      if (i == 0 || patterns.mask != 0) regex = &find(compiled, patterns[i], i);
      visit(i, *regex);
    }
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(compiled));
  }

 private:
  using Compiled = std::map<std::string, Regex, std::less<>>;

  Compiled borrow() {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return {};
    Compiled compiled = std::move(idle_.back());
    idle_.pop_back();
    return compiled;
  }

  Regex& find(Compiled& compiled, const Field& pattern, size_t row) const {
    constexpr size_t kKept = 64;
    if (const auto known = compiled.find(pattern.view()); known != compiled.end()) return known->second;
    if (compiled.size() == kKept) compiled.clear();
    Regex& regex = compiled.try_emplace(std::string(pattern.view()), pattern.view()).first->second;
    if (regex.fault().empty()) return regex;
    throw RowError(row, "{}, which is a bad regex: {}", describe_value(pattern_.info, pattern),
                   regex.fault());
  }

  Argument pattern_;
  std::optional<size_t> groups_;
  std::mutex mutex_;
  std::vector<Compiled> idle_;
};

std::string lacking_group(size_t group, size_t groups) {
  return fmt::format("there is no group {}: the regex has {} in round brackets", group,
                     plural(groups, "group"));
}

// Only a string in the program refers to groups. A column or parameter is data, and goes in as it is.
class Replacement {
 public:
  Replacement(const Call& call, std::optional<size_t> groups) {
    if (call.tree.arguments[2].kind != ast::Expr::Kind::string) return;
    std::string text;
    for (std::string_view rest = call.tree.arguments[2].text; !rest.empty(); rest.remove_prefix(1)) {
      const char next = rest.size() > 1 ? rest[1] : '\0';
      const size_t group = next - '0';
      const bool dollar_group = rest[0] == '$' && group >= 1 && group <= groups.value_or(0);
      if (is_digit(next) && (rest[0] == '\\' || dollar_group)) {
        if (group > groups.value_or(9)) throw ProgramError(call[2].span, "{}", lacking_group(group, *groups));
        add(std::exchange(text, ""), group);
        rest.remove_prefix(1);
        continue;
      }
      if (rest[0] == '\\' && (next == '\\' || next == '$')) rest.remove_prefix(1);
      text += rest[0];
    }
    add(text, std::nullopt);
  }

  size_t last_group() const { return last_group_; }

  void write(const Field& given, const std::string_view* found, TextBuilder& out) const {
    if (parts_.empty()) out.add(given.view());
    for (const Part& part : parts_) {
      out.add({part.padded.data(), part.padded.size() - kPadding});
      if (part.group) out.add(found[*part.group]);
    }
  }

 private:
  struct Part {
    std::string padded;
    std::optional<size_t> group;  // Follows the text.
  };

  void add(const std::string& text, std::optional<size_t> group) {
    parts_.push_back({text + std::string(kPadding, '\0'), group});
    last_group_ = std::max(last_group_, group.value_or(0));
  }

  std::vector<Part> parts_;
  size_t last_group_ = 0;
};

Field replace_all(std::string_view text, bool ascii, Regex& regex, const Replacement& replacement,
                  const Field& given, TextBuilder& result) {
  std::string_view found[10];
  size_t done = 0;
  bool replaced = false;
  for (size_t from = 0;
       from <= text.size() && regex.search(text, ascii, from, {found, replacement.last_group() + 1});) {
    const size_t begin = found[0].data() - text.data();
    const size_t end = begin + found[0].size();
    // An empty match may not touch the one before it, nor split a character.
    const bool splits = end < text.size() && is_continuation(text[end]);
    if (begin < end || (!splits && !(replaced && begin == done))) {
      result.add(text.substr(done, begin - done));
      replacement.write(given, found, result);
      done = end;
      replaced = true;
    }
    from = begin < end ? end : end + 1;
  }
  if (!replaced) return Field(text);
  result.add(text.substr(done));
  return result.finish();
}

bool is_plain(const Texts& texts, size_t row) { return texts.ascii || is_ascii(texts[row].view()); }

}  // namespace

ExprPtr make_regex_search(const Call& call) {
  if (call[1].constant != nullptr &&
      call[1].constant->field().view().find_first_of("\\.^$*+?{}[]()|") == std::string_view::npos) {
    return make_contains(call);
  }
  return call.test([value = call[0], patterns = std::make_shared<Patterns>(call[1])](
                       const Batch& batch, Arena& arena, uint8_t* out) {
    const Texts texts = value.texts(batch, arena);
    patterns->for_each(batch, arena, [&](size_t i, Regex& regex) {
      out[i] = regex.search(texts[i].view(), is_plain(texts, i), 0, {});
    });
  });
}

ExprPtr make_regex_extract(const Call& call) {
  constexpr int64_t kFirstOrWhole = -1;
  const auto patterns = std::make_shared<Patterns>(call[1]);
  const WholeArgument wanted = call.whole(2, WholeArgument::Range::from_zero, kFirstOrWhole);
  if (const auto groups = patterns->groups(); groups && wanted.constant() > static_cast<int64_t>(*groups)) {
    throw ProgramError(call[2].span, "{}", lacking_group(wanted.constant().value_or(0), *groups));
  }
  return call.text([value = call[0], patterns, wanted](const Batch& batch, Arena& arena, Field* out) {
    const Texts texts = value.texts(batch, arena);
    const Values<int64_t> groups = wanted.values(batch, arena);
    std::vector<std::string_view> found;
    patterns->for_each(batch, arena, [&](size_t i, Regex& regex) {
      out[i] = Field();
      if (groups[i] == WholeArgument::kMissing) return;
      const size_t group = groups[i] == kFirstOrWhole ? std::min<size_t>(regex.groups(), 1) : groups[i];
      if (group > regex.groups()) throw RowError(i, "{}", lacking_group(group, regex.groups()));
      found.resize(group + 1);
      if (regex.search(texts[i].view(), is_plain(texts, i), 0, found)) out[i] = Field(found.back());
    });
  });
}

ExprPtr make_regex_replace(const Call& call) {
  const auto patterns = std::make_shared<Patterns>(call[1]);
  const Replacement replacement(call, patterns->groups());
  return call.text([value = call[0], patterns, replacement, given = call[2], name = ast::describe(call.tree)](
                       const Batch& batch, Arena& arena, Field* out) {
    const Texts texts = value.texts(batch, arena);
    const Texts news = given.texts(batch, arena);
    TextBuilder result(arena, name);
    patterns->for_each(batch, arena, [&](size_t i, Regex& regex) {
      if (replacement.last_group() > regex.groups())
        throw RowError(i, "{}", lacking_group(replacement.last_group(), regex.groups()));
      result.start(i);
      out[i] = replace_all(texts[i].view(), is_plain(texts, i), regex, replacement, news[i], result);
    });
  });
}

}  // namespace wring
