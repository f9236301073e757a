#include "steps/write.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <map>

#include "format/encoder.h"
#include "io/input.h"
#include "steps/write/reorder.h"

namespace wring {
namespace {

namespace fs = std::filesystem;
using Records = std::vector<std::vector<std::string_view>>;

Piece piece_of(uint64_t sequence, std::string_view text, bool last) {
  Piece piece;
  piece.sequence = sequence;
  piece.last = last;
  piece.bytes.append(text);
  return piece;
}

TEST(Reorder, CommitsParkedPiecesOnceTheGapIsFilled) {
  constexpr uint64_t kNextPass = uint64_t{1} << kMorselBits;
  std::string committed;
  Reorder reorder([&](Piece& piece) { committed += piece.bytes.view(); });
  reorder.submit(piece_of(1, "c", false));
  reorder.submit(piece_of(0, "a", false));
  reorder.submit(piece_of(1, "d", true));
  EXPECT_EQ(committed, "a");
  reorder.submit(piece_of(0, "b", true));
  reorder.submit(piece_of(kNextPass + 1, "f", true));
  EXPECT_EQ(committed, "abcd");
  reorder.submit(piece_of(kNextPass, "e", true));
  EXPECT_EQ(committed, "abcdef");
}

class SharedWrite : public testing::TestWithParam<std::string>, Consumer {
 protected:
  SharedWrite() { fs::create_directories(folder_); }
  ~SharedWrite() override { fs::remove_all(folder_); }

  std::unique_ptr<WriteOperator> bind(const fs::path& path, Outputs* outputs) {
    const Step step = plain_write(ast::Text{path, {}}, {});
    step.open(outputs);
    std::unique_ptr<Operator> write = step.bind({{{{"a"}, {"b"}}}, {}, 1 << 20});
    write->connect(*this, *this);
    return std::unique_ptr<WriteOperator>(static_cast<WriteOperator*>(write.release()));
  }

  static void finish(Operator& write, const Records& records, Outputs& outputs) {
    Worker worker;
    for (const auto& values : records) {
      Batch batch = single_record(values, worker.arena);
      batch.sequence = worker.first_sequence++;
      write.consume(batch, worker);
    }
    Driver driver;
    write.finish(driver);
    outputs.commit();
  }

  // Decompressed, by name.
  static std::map<std::string, std::string> files_in(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const fs::path& path : fs::directory_iterator(folder)) {
      InputSpec spec;
      spec.text = path;
      const std::unique_ptr<Input> input = open_input(spec);
      const std::optional<Stream> stream = input->next();
      char bytes[256];
      while (const size_t size = stream->bytes->read(bytes, sizeof bytes))
        files[path.filename()].append(bytes, size);
    }
    return files;
  }

  void consume(const Batch& /*batch*/, Worker& /*worker*/) override {}

  const fs::path folder_ = fs::path(testing::TempDir()) / fmt::format("wring-write-{}", getpid());
};

TEST_P(SharedWrite, GivesWhatOneProcessWould) {
  const std::vector<Records> tasks = {{}, {{"x-y", "z"}, {"x", "y-z"}}, {}, {{"new", ""}, {"x", "y-z"}}};
  Records all;
  Outputs shared_outputs;
  const auto submitter = bind(folder_ / "shared" / GetParam(), &shared_outputs);
  ASSERT_EQ(submitter->why_not_distributable(), std::nullopt);
  for (const Records& records : tasks) {
    Outputs outputs;
    const auto task = bind(folder_ / "shared" / GetParam(), nullptr);
    task->write_part(outputs.open({OutputSpec::Kind::path, folder_ / "part", {}}));
    finish(*task, records, outputs);
    submitter->append_part(folder_ / "part");
    all.insert(all.end(), records.begin(), records.end());
  }
  finish(*submitter, {}, shared_outputs);

  Outputs outputs;
  finish(*bind(folder_ / "alone" / GetParam(), &outputs), all, outputs);
  EXPECT_EQ(files_in(folder_ / "shared"), files_in(folder_ / "alone"));
  EXPECT_THAT(files_in(folder_ / "shared").rbegin()->second, testing::HasSubstr("z"));

  fs::resize_file(folder_ / "part", fs::file_size(folder_ / "part") - 1);
  Outputs unused;
  EXPECT_THROW(bind(folder_ / "cut" / GetParam(), &unused)->append_part(folder_ / "part"), Error);
}

INSTANTIATE_TEST_SUITE_P(Paths, SharedWrite,
                         testing::Values("o.csv", "o.json.gz", "o.zip", "{a}.json", "{a}-{b}.csv.zst"));

}  // namespace
}  // namespace wring
