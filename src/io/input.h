// Bytes in: files, pipes, commands and URLs, with their containers taken off by content.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wring {

// The unread part of a regular file whose stored bytes are the stream's bytes.
class PlainFile {
 public:
  virtual ~PlainFile() = default;
  virtual uint64_t size() const = 0;
  // Fills `out` from `offset` (0 is the start of the stream), or throws. Any thread may call it.
  virtual void read_at(uint64_t offset, char* out, size_t size) const = 0;
};

// One thread at a time, though not always the same one.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  // Waits for at least one byte, then takes what is ready without waiting again. 0 means a clean end:
  // damage is an Error that names the input, thrown only after all bytes before it were returned.
  virtual size_t read(char* out, size_t capacity) = 0;
  // True only if read() would not wait on another process now; for the second, ever.
  virtual bool ready() { return never_waits(); }
  virtual bool never_waits() const { return false; }
  // Non-null where reads can be made in parallel, at any offset.
  virtual const PlainFile* plain_file() const { return nullptr; }
};

struct InputSpec {
  enum class Kind { path, command };  // A path may be "-" or a URL.
  Kind kind = Kind::path;
  std::string text;
  std::vector<std::string> environment;  // NAME=VALUE, for a command.
  std::optional<std::string> member;     // A glob.
  // An iconv name; the stream is then UTF-8. Without one, `decode_bom` converts UTF-16 that has a mark.
  std::optional<std::string> encoding;
  bool decode_bom = false;
  bool raw = false;         // Leave containers on.
  bool is_counted = false;  // An earlier opening has added its size to the progress bar's total.
};

struct Stream {
  std::string name;  // For messages and source=: the path, "standard input", or "archive.zip:member.csv".
  std::string inner_name;               // What tells the format: "sales.csv" for "sales.csv.gz".
  std::vector<std::string> containers;  // Outermost first: "gzip", "tar".
  std::unique_ptr<ByteSource> bytes;
};

// A path or command, and the streams in it: one, or an archive's chosen members.
class Input {
 public:
  virtual ~Input() = default;
  // The previous stream must have been read to its end, or destroyed.
  virtual std::optional<Stream> next() = 0;
  // From any thread: nothing more is wanted, so waiting and later reads throw Cancelled.
  virtual void interrupt() = 0;
  // False for a regular file: it can be read again, and reading it never waits on another process.
  virtual bool is_pipe() const = 0;
};

// Never waits, and holds no descriptor for a regular file before next(). A pipe is opened in the background
// at once, and is drained into a spool whenever the run would otherwise starve on another pipe.
std::unique_ptr<Input> open_input(const InputSpec& spec);

// The names of the data members of the archive in `spec`, as member= takes them: those that match, if it has
// a glob. An Error if the input is no archive.
std::vector<std::string> list_members(const InputSpec& spec);

// Whether `path` starts with http://, https:// or ftp://.
bool is_url(std::string_view path);

}  // namespace wring
