// Writes one of the benchmark's tables to standard output. The same arguments give the same bytes anywhere.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace {

// SplitMix64. The standard library's distributions differ between implementations.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }
  uint64_t below(uint64_t limit) { return next() % limit; }
  bool one_in(uint64_t count) { return below(count) == 0; }
  template <typename List>
  const auto& pick(const List& list) {
    return list[below(list.size())];
  }

 private:
  uint64_t state_;
};

constexpr uint64_t kRecordsPerKey = 30;
constexpr uint64_t kLabelWords = 1600;  // Sets how well sales compresses: to about 37%.
constexpr std::array kRegions = {"north",   "south",  "east",    "west",  "central",
                                 "coastal", "alpine", "islands", "metro", "rural"};
constexpr std::array kOnsets = {"b", "br", "c", "ch", "d", "f", "g",  "gr", "h", "k",
                                "l", "m",  "n", "p",  "r", "s", "st", "t",  "v", "w"};
constexpr std::array kRhymes = {"a", "an", "ar", "e", "el", "er", "i", "in", "o", "on", "or", "u"};
constexpr std::array kTrades = {"Trading", "Logistics", "Foods",  "Systems",  "Textiles", "Holdings",
                                "Motors",  "Chemicals", "Timber", "Printing", "Marine",   "Supplies"};
constexpr std::array kForms = {"Ltd", "Inc.", "GmbH", "LLC", "S.A.", "Co."};
constexpr std::array kCities = {"Boston", "Leeds",  "Osaka", "Lagos",  "Perth",     "Denver",
                                "Madrid", "Zürich", "Oslo",  "Dublin", "São Paulo", "Toronto"};
constexpr std::array kActions = {"view", "click", "search", "buy", "share", "login"};
constexpr std::array kForeignWords = {"привет", "данные", "αρχείο", "λέξη",  "日本語", "文字列", "데이터",
                                      "ملف",    "שלום",   "déjà",   "größe", "🙂",   "file"};

std::string digits(uint64_t value, size_t width = 0) {
  std::string text = std::to_string(value);
  return text.insert(0, width - std::min(width, text.size()), '0');
}

std::string money(uint64_t cents) { return digits(cents / 100) + '.' + digits(cents % 100, 2); }

std::string quoted(std::string_view text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::string csv_field(const std::string& text) {
  return text.find(',') == std::string::npos ? text : quoted(text);
}

std::string padded(std::string text, size_t width) {
  text.resize(width, ' ');
  return text;
}

// Each draw is a statement of its own throughout, as operands are evaluated in no fixed order.
std::string word(Random& random, uint64_t syllables) {
  std::string text;
  while (syllables-- > 0) {
    text += random.pick(kOnsets);
    text += random.pick(kRhymes);
  }
  return text;
}

std::string proper_name(Random& random) {
  std::string text = word(random, 2 + random.below(5) / 2);
  text[0] += 'A' - 'a';
  return text;
}

std::string day(Random& random) {
  const uint64_t draw = random.below(2 * 12 * 28);
  return digits(2023 + draw % 2) + '-' + digits(1 + draw / 2 % 12, 2) + '-' + digits(1 + draw / 24, 2);
}

std::string real_number(Random& random, size_t whole_digits) {
  const std::string text = digits(100'000'000'000'000 + random.below(900'000'000'000'000));
  return text.substr(0, whole_digits) + '.' + text.substr(whole_digits);
}

std::string key_name(uint64_t key) { return 'K' + digits(key, 7); }

std::string label(uint64_t key) {
  Random random(key);
  std::string text;
  for (int i = 0; i < 4; ++i) {
    Random vocabulary(random.below(kLabelWords));
    text += proper_name(vocabulary) + ' ';
  }
  text += random.pick(kTrades);
  text += random.one_in(5) ? ", " : " ";
  return text + random.pick(kForms);
}

// Braces are evaluated from left to right, so a record's draws can be listed in them.
void print(const std::vector<std::string>& fields, std::string_view separator = ",",
           std::string_view line_end = "\n") {
  std::string line;
  for (const std::string& field : fields) line.append(&field == fields.data() ? "" : separator).append(field);
  line += line_end;
  std::fwrite(line.data(), 1, line.size(), stdout);
}

struct Job {
  uint64_t count;
  Random random;

  uint64_t keys() const { return count / kRecordsPerKey + 1; }
};

enum SaleColumn { kOrder, kKey, kLabel, kRegion, kDay, kSku, kQty, kAmount };

std::vector<std::string> sale(Job& job, const std::vector<std::string>& labels) {
  Random& random = job.random;
  const uint64_t key = random.below(labels.size());
  return {digits(10'000'000 + random.below(job.count / 2 + 1)),
          key_name(key),
          labels[key],
          random.pick(kRegions),
          day(random),
          "S-" + digits(random.below(5000), 4),
          digits(1 + random.below(20)),
          money(100 + random.below(99'900))};
}

template <typename Visit>
void each_sale(Job& job, Visit visit) {
  std::vector<std::string> labels(job.keys());
  for (uint64_t key = 0; key < labels.size(); ++key) labels[key] = label(key);
  for (uint64_t i = 0; i < job.count; ++i) visit(sale(job, labels));
}

void sales(Job& job) {
  print({"order,key,label,region,day,sku,qty,amount"});
  each_sale(job, [](std::vector<std::string> fields) {
    fields[kLabel] = csv_field(fields[kLabel]);
    print(fields);
  });
}

void fixed_sales(Job& job) {
  each_sale(job, [](std::vector<std::string> fields) {
    constexpr std::array<size_t, 8> kWidths = {8, 8, 52, 8, 10, 6, 2, 6};
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = padded(fields[i], kWidths[i]);
    print(fields, "");
  });
}

// Records of 20 bytes with no line ends: an EBCDIC key, a zoned quantity and a packed amount.
void mainframe_sales(Job& job) {
  each_sale(job, [](const std::vector<std::string>& fields) {
    std::string text = fields[kKey] + digits(std::stoull(fields[kQty]), 7);
    for (char& c : text) c = static_cast<char>(c == 'K' ? 0xD2 : 0xF0 | (c - '0'));
    std::string cents = fields[kAmount];
    std::erase(cents, '.');
    const std::string nibbles = digits(std::stoull(cents), 9) + 'C';
    for (size_t i = 0; i < nibbles.size(); i += 2) {
      text += static_cast<char>(std::stoi(nibbles.substr(i, 2), nullptr, 16));
    }
    print({text}, "", "");
  });
}

// A record, in scattered order, for each key of a sales table of the same count.
void customers(Job& job) {
  Random& random = job.random;
  print({"key,contact,segment,since,credit"});
  for (uint64_t i = 0; i < job.keys(); ++i) {
    constexpr uint64_t kLargePrime = 2'147'483'647;
    print({key_name(i * kLargePrime % job.keys()), proper_name(random), random.pick(kTrades), day(random),
           money(random.below(5'000'000))});
  }
}

void events(Job& job) {
  Random& random = job.random;
  const auto sometimes = [&](uint64_t count, const std::string& text) {
    return random.one_in(count) ? text : "";
  };
  std::vector<std::string> header = {"id",   "user",  "action", "day",   "city",
                                     "note", "score", "weight", "bytes", "status"};
  for (int i = 1; i <= 15; ++i) header.push_back('m' + digits(i));
  std::transform(header.begin(), header.end(), header.begin(), quoted);
  print(header, ",", "\r\n");
  for (uint64_t id = 1; id <= job.count; ++id) {
    std::string note = word(random, 3);
    note += random.one_in(50) ? "\n" : random.one_in(20) ? ", \"é\" " : " ";
    note += word(random, 3);
    std::vector<std::string> fields = {digits(id),
                                       quoted("user" + digits(random.below(job.count / 20 + 1))),
                                       quoted(random.pick(kActions)),
                                       quoted(day(random)),
                                       quoted(random.pick(kCities)),
                                       quoted(note),
                                       random.one_in(20) ? "" : real_number(random, 2),
                                       real_number(random, 1),
                                       digits(random.below(100'000)),
                                       digits(200 + random.below(5))};
    while (fields.size() < header.size()) fields.push_back(sometimes(2, digits(random.below(1000))));
    print(fields, ",", "\r\n");
  }
}

// Keys in three awkward shapes: long with a shared prefix, mostly one value, and already in order.
void shapes(Job& job) {
  Random& random = job.random;
  print({"url,skewed,rising,value"});
  for (uint64_t i = 0; i < job.count; ++i) {
    print({"https://files.example.com/archive/customers/documents/" +
               digits(random.below(job.count / 4 + 1), 9),
           key_name(random.one_in(10) ? random.below(job.keys()) : 0), key_name(i / 3),
           digits(random.below(1000))});
  }
}

void wide(Job& job) {
  std::vector<std::string> fields(500);
  for (size_t i = 0; i < fields.size(); ++i) fields[i] = 'c' + digits(i + 1);
  print(fields);
  for (uint64_t i = 0; i < job.count; ++i) {
    for (std::string& field : fields) field = digits(job.random.below(1000));
    print(fields);
  }
}

// Each record has a quoted field of up to a megabyte.
void huge_fields(Job& job) {
  Random& random = job.random;
  print({"id,body,region"});
  for (uint64_t id = 1; id <= job.count; ++id) {
    std::string body = "Dear all,";
    for (const uint64_t size = random.below(1'000'000); body.size() < size;) {
      body += word(random, 2);
      body += random.one_in(12) ? ",\n" : " ";
    }
    print({digits(id), quoted(body), random.pick(kRegions)});
  }
}

// Mostly non-ASCII text, with a control character now and then.
void foreign(Job& job) {
  print({"id,text"});
  for (uint64_t id = 1; id <= job.count; ++id) {
    std::string text = job.random.one_in(1000) ? "\x1A" : "";
    for (int i = 0; i < 9; ++i) text.append(i == 0 ? "" : " ").append(job.random.pick(kForeignWords));
    print({digits(id), text});
  }
}

void random_bytes(Job& job) {
  for (uint64_t i = 0; i < job.count; ++i) putchar_unlocked(static_cast<unsigned char>(job.random.next()));
}

struct Table {
  const char* name;
  void (*write)(Job&);
};

constexpr Table kTables[] = {{"sales", sales},         {"fixed", fixed_sales}, {"mainframe", mainframe_sales},
                             {"customers", customers}, {"events", events},     {"shapes", shapes},
                             {"wide", wide},           {"huge", huge_fields},  {"foreign", foreign},
                             {"random", random_bytes}};

}  // namespace

int main(int argc, char** argv) {
  for (const Table& table : kTables) {
    if ((argc == 3 || argc == 4) && std::string_view(argv[1]) == table.name) {
      Job job{std::strtoull(argv[2], nullptr, 10),
              Random(argc == 4 ? std::strtoull(argv[3], nullptr, 10) : 1)};
      table.write(job);
      return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : 1;
    }
  }
  std::fputs("usage: generate TABLE COUNT [SEED]\nTABLE is one of:", stderr);
  for (const Table& table : kTables) std::fprintf(stderr, " %s", table.name);
  std::fputs("\n", stderr);
  return 2;
}
