#include "steps/write/part_file.h"

#include <cstdio>

#include "base/error.h"
#include "base/message.h"
#include "base/settings.h"

namespace wring {
namespace {

struct FrameSizes {
  uint64_t key;
  uint64_t block;
};

class PartSink : public ByteSink {
 public:
  PartSink(ByteSink& part, std::string_view key) : part_(part), key_(key) {}

  void write(std::string_view block) override {
    std::string start(sizeof(FrameSizes), '\0');
    store(start.data(), FrameSizes{key_.size(), block.size()});
    part_.write(start.append(key_));
    if (!block.empty()) part_.write(block);
  }
  void close() override {}
  bool streams() const override { return false; }

 private:
  ByteSink& part_;
  std::string_view key_;
};

}  // namespace

std::unique_ptr<ByteSink> make_part_sink(ByteSink& part, std::string_view key) {
  return std::make_unique<PartSink>(part, key);
}

void read_part(const std::string& path, Buffer& block,
               const std::function<void(std::string_view key)>& visit) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw_errno(printable(path));
  const auto read = [&](Buffer& to, uint64_t size) {
    if (size > 16 * kMaxRecordSize) return false;
    to.resize(size);
    to.resize(std::fread(to.data(), 1, size, file.get()));
    if (std::ferror(file.get()) != 0) throw_errno(printable(path));
    return to.size() == size;
  };
  Buffer start;
  Buffer key;
  while (read(start, sizeof(FrameSizes))) {
    const auto sizes = load<FrameSizes>(start.data());
    if (!read(key, sizes.key) || !read(block, sizes.block)) break;
    visit(key.view());
  }
  if (!start.empty()) throw Error("{}: a task's output is damaged", printable(path));
}

}  // namespace wring
