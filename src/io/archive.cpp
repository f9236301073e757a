#include "io/archive.h"

#include "io/general_archive.h"
#include "io/zip_file.h"

namespace wring {
namespace {

// A folder, or what macOS adds to an archive.
bool is_clutter(std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return path.starts_with("__MACOSX/") || path.find("/__MACOSX/") != std::string_view::npos ||
         file.starts_with("._") || file == ".DS_Store" || file.empty();
}

}  // namespace

std::optional<std::string> Archive::next_member() {
  std::optional<std::string> name;
  do {
    name = next_file();
    if (name && name->starts_with("./")) name->erase(0, 2);
  } while (name && is_clutter(*name));
  return name;
}

std::unique_ptr<Archive> open_archive(const std::shared_ptr<ByteSource>& in, const Container& format,
                                      const std::string& name) {
  if (format.kind == Container::Kind::zip && in->plain_file() != nullptr) {
    if (auto zip = open_ordinary_zip(in, name)) return zip;
  }
  return open_general_archive(in, format, name);
}

}  // namespace wring
