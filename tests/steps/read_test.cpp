#include "steps/read.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <readstat.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <mutex>

#include "base/settings.h"
#include "format/csv_detect.h"
#include "io/lazy_library.h"
#include "steps/read/inputs.h"

namespace wring {
namespace {

class TempFile {
 public:
  explicit TempFile(const std::string& bytes) : path_(testing::TempDir() + "wring-read-XXXXXX") {
    close(mkstemp(path_.data()));
    std::ofstream(path_, std::ios::binary) << bytes;
  }
  ~TempFile() { unlink(path_.c_str()); }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Spells out every record with its line, and then any fault.
class Transcript final : public Consumer {
 public:
  void consume(const Batch& batch, Worker& worker) override {
    std::string text;
    std::vector<const Field*> columns;
    for (size_t i = 0; i < batch.columns.size(); ++i) columns.push_back(batch.fields(i, worker.arena));
    for (size_t row = 0; row < batch.size; ++row) {
      text += std::to_string(line_of(batch.place(row)));
      for (const Field* fields : columns) text.append("<").append(fields[row].view()).append(">");
    }
    worker.report_fault(batch);
    const std::lock_guard lock(mutex_);
    morsels_[batch.sequence] += text;
  }

  std::string text() const {
    std::string all;
    for (const auto& [sequence, part] : morsels_) all += part;
    return all;
  }

 private:
  std::mutex mutex_;
  std::map<uint64_t, std::string> morsels_;
};

std::unique_ptr<Operator> bind_read(const std::vector<std::string>& paths, const std::string& options) {
  Invocation invocation;
  invocation.files = paths;
  const std::string program = "read " + options;
  Parser parser = parse_program(program, invocation.parameters)[0].steps[0];
  parser.expect("read");
  const Step step = parse_read(parser, invocation);
  step.open(nullptr);
  return step.bind({{}, {}, 0});
}

std::string pump(Operator& read) {
  Transcript transcript;
  read.connect(transcript, transcript);
  read.prune(Needs::all(read.schema()));
  try {
    Driver driver;
    read.finish(driver);
  } catch (const Error& error) {
    return transcript.text() + error.what();
  }
  return transcript.text() + " skipped " + std::to_string(read.stats().skipped);
}

class Reading : public testing::Test {
 protected:
  Reading() { settings().quiet = true; }
  ~Reading() override { settings() = saved_; }

  // The scalar parser on one block is the reference.
  static void expect_same_by_any_path(const std::string& text, const std::string& options) {
    const TempFile file(text);
    const auto read = [&](bool simd, unsigned threads, size_t block_size) {
      settings().simd = simd;
      settings().threads = threads;
      settings().block_size = block_size;
      return pump(*bind_read({file.path()}, options));
    };
    const std::string reference = read(false, 1, kMiB);
    RC_ASSERT(read(true, 1, kMiB) == reference);
    RC_ASSERT(read(true, *rc::gen::inRange(1U, 3U), *rc::gen::inRange<size_t>(64, 300)) == reference);
  }

 private:
  Settings saved_ = settings();
};

std::string pick(const std::vector<std::string>& choices) {
  return *rc::gen::resize(100, rc::gen::elementOf(choices));
}

TEST_F(Reading, SimdAgreesWithScalarAtAnyBlockSize) {
  const std::vector<std::string> cells = {"",
                                          "x",
                                          "plain text",
                                          "\"\"",
                                          "\"a,b\"",
                                          "\"a\"\"b\"",
                                          "\"\n\"",
                                          "\"a\r\nb\r\r\n\"",
                                          "\",\n,\"",
                                          "\"\"\"\"",
                                          "\"" + std::string(90, '\n') + "\""};
  const std::vector<std::string> oddities = {"5\" disk", "\n", "\r\r\n", " ", "\\\"", "#", "\"", ","};
  EXPECT_TRUE(rc::check([&] {
    const bool is_wide = *rc::gen::arbitrary<bool>();
    std::string text = is_wide ? "a,b,c\n" : "a\n";
    const int odds = *rc::gen::element(20, 200, 100000);
    for (int rows = *rc::gen::inRange(0, 80); rows > 0; --rows) {
      text += pick(cells) + (is_wide ? "," + pick(cells) + "," + pick(cells) : "");
      if (*rc::gen::resize(100, rc::gen::inRange(0, odds)) == 1) text += pick(oddities);
      text += pick({"\n", "\n", "\r\n", "\r"});
    }
    text += pick({"", "x,y,z"});
    expect_same_by_any_path(text, "skip=0 delimiter=comma " + pick({"", "", "short=missing", "blank=keep",
                                                                    "comment=\"#\"", "escape=backslash"}));
  }));
}

TEST_F(Reading, JsonArraysReadTheSameAtAnyBlockSize) {
  EXPECT_TRUE(rc::check([&] {
    std::string text = "[{\"a\":0}";
    for (int rows = *rc::gen::inRange(0, 60); rows > 0; --rows) {
      text += pick({",", ",\r\n", "\n, "}) +
              "{\"a\":" + pick({"1", "\"},{\"", "\"\\\"}\"", "[{\"b\":1},\n{\"b\":{}}]"}) + "}";
    }
    expect_same_by_any_path(text + pick({"]", "\n]\n", "", ",", "]x"}), "");
  }));
}

TEST_F(Reading, FlatJsonAgreesWithSimdjson) {
  const std::vector<std::string> values = {
      "0",    "-1.50", "1e5",  "123456789012345678",      "null",
      "true", "false", "\"\"", "\"a long text, with }\"", "\"\xC3\xA9\""};
  const std::vector<std::string> oddities = {" ", "\t", "\"", "\\", ",", ":",    "}",
                                             "{", "-",  ".",  "e",  "0", "\xC3", "\x01"};
  EXPECT_TRUE(rc::check([&] {
    std::string text = "{\"a\":1,\"longer name\":2}\n";
    for (int row = 0; row < 4; ++row) {
      std::string line =
          "{\"a\":" + pick(values) + pick({",", ", "}) + "\"longer name\":" + pick(values) + "}";
      if (row == 3)
        line.insert(*rc::gen::resize(100, rc::gen::inRange<size_t>(0, line.size())), pick(oddities));
      text += line + "\n";
    }
    expect_same_by_any_path(text, "");
  }));
}

TEST_F(Reading, PartsAddUpToTheWhole) {
  std::string text = "a,b\r\n";
  for (int i = 0; i < 500; ++i) text += std::to_string(i) + (i % 3 == 0 ? ",\"x\r\n1,y\"\r\n" : ",z\r\n");
  const TempFile large(text);
  const TempFile small("b,a\n1,2");
  const std::vector<std::string> paths = {small.path(), large.path(), small.path()};
  const auto records = [](const std::string& transcript) {
    return transcript.substr(0, transcript.find(" skipped"));
  };
  for (const size_t most : {1, 2, 7, 1000}) {
    const auto whole = bind_read(paths, "");
    const std::vector<ReadPart> parts = dynamic_cast<ReadOperator&>(*whole).divide(most);
    EXPECT_LE(parts.size(), most);
    EXPECT_GE(parts.size(), std::min<size_t>(most, 7));
    std::string joined;
    for (const ReadPart& part : parts) {
      const auto task = bind_read(paths, "");
      dynamic_cast<ReadOperator&>(*task).read_only(part);
      joined += records(pump(*task));
    }
    EXPECT_EQ(joined, records(pump(*whole)));
  }
}

constexpr LazyLibrary kReadStat{"libreadstat.so.1", "writing test files"};
#define READSTAT(function) WRING_LAZY(kReadStat, readstat_##function)

std::string sas_file(bool is_transport) {
  std::string bytes;
  readstat_writer_t* writer = READSTAT(writer_init)();
  READSTAT(set_data_writer)
  (writer, [](const void* data, size_t size, void* out) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
    return static_cast<ssize_t>(size);
  });
  readstat_variable_t* name = READSTAT(add_variable)(writer, "NAME", READSTAT_TYPE_STRING, 8);
  std::vector<std::pair<readstat_variable_t*, double>> numbers;
  for (const auto& [format, value] : {std::pair("BEST", -2.5),
                                      {"DATE", 23406},
                                      {"DATETIME", -0.75},
                                      {"TIME", 3661},
                                      {"HHMM", -360061.5},
                                      {"YYWEEKU", 23406}}) {
    numbers.emplace_back(READSTAT(add_variable)(writer, format, READSTAT_TYPE_DOUBLE, 8), value);
    READSTAT(variable_set_format)(numbers.back().first, format);
  }
  (is_transport ? READSTAT(begin_writing_xport) : READSTAT(begin_writing_sas7bdat))(writer, &bytes, 2);
  for (const bool is_missing : {false, true}) {
    READSTAT(begin_row)(writer);
    READSTAT(insert_string_value)(writer, name, is_missing ? "b" : "a");
    for (const auto& [variable, value] : numbers) {
      is_missing ? READSTAT(insert_missing_value)(writer, variable)
                 : READSTAT(insert_double_value)(writer, variable, value);
    }
    READSTAT(end_row)(writer);
  }
  READSTAT(end_writing)(writer);
  READSTAT(writer_free)(writer);
  return bytes;
}

TEST_F(Reading, SasFilesAreKnownByContentAndGiveIsoDates) {
  for (const bool is_transport : {false, true}) {
    const std::string bytes = sas_file(is_transport);
    const TempFile file(bytes);
    const std::string expected =
        "1<a><-2.5><2024-01-31><1959-12-31T23:59:59.25><01:01:01><-100:01:01.5><2024-01-31>2<b><><><><><><> "
        "skipped 0";
    EXPECT_EQ(pump(*bind_read({file.path()}, "")), expected);
    EXPECT_EQ(pump(*bind_read({}, "cmd 'cat " + file.path() + "'")), expected);
    const TempFile cut(bytes.substr(0, bytes.size() - 30));
    EXPECT_THROW(bind_read({cut.path()}, ""), Error);
  }
}

TEST_F(Reading, ATransportFileCutBetweenItsRecordsIsAnError) {
  const std::string bytes = sas_file(true);
  const TempFile cut(bytes.substr(0, bytes.size() - 80));
  EXPECT_TRUE(pump(*bind_read({cut.path()}, "")).ends_with("is cut short: it ends inside an observation"));
}

TEST(DecimalMarks, OnlyWhatCannotBeGroupingShowsOne) {
  for (const char* text : {"1,5", "-0,125", "1234,567", "1.234,50", ",5", "1,234E-5"})
    EXPECT_EQ(shown_decimal_mark(text), ',') << text;
  for (const char* text : {"1.5", "1,234.50"}) EXPECT_EQ(shown_decimal_mark(text), '.') << text;
  for (const char* text : {"", "12", "1,234", "1.234.567", "31.01.2024", "1,2,3", "1,", "1,5 kg"})
    EXPECT_EQ(shown_decimal_mark(text), std::nullopt) << text;
}

TEST(Globs, NumbersSortByValue) {
  const std::vector<std::string> names = {"a", "a02", "a2", "a2b", "a10", "b1"};
  for (size_t i = 0; i < names.size(); ++i) {
    for (size_t j = 0; j < names.size(); ++j)
      EXPECT_EQ(is_naturally_before(names[i], names[j]), i < j) << names[i] << names[j];
  }
}

}  // namespace
}  // namespace wring
