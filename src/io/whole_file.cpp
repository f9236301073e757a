#include "io/whole_file.h"

#include <fstream>
#include <sstream>

#include "io/descriptor.h"

namespace wring {

std::string read_whole_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw_cannot("read", path);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void write_whole_file(Outputs& outputs, const std::string& path, std::string_view bytes) {
  ByteSink& sink = outputs.open({.text = path, .environment = {}});
  sink.write(bytes);
  sink.close();
}

void write_whole_file(const std::string& path, std::string_view bytes) {
  Outputs outputs;
  write_whole_file(outputs, path, bytes);
  outputs.commit();
}

}  // namespace wring
