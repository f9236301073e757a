#include "cluster/manifest.h"
#include "base/saved.h"

namespace wring {
namespace {

// One list of the fields serves both directions.
template <class Archive>
void transfer(Archive& archive, Manifest& manifest) {
  const auto each = [&](auto& items, const auto& transfer_item) {
    size_t count = items.size();
    archive.plain(count);
    items.resize(count);
    for (auto&& item : items) transfer_item(item);
  };
  const auto text = [&](std::string& value) { archive.text(value); };
  const auto flags = [&](std::vector<bool>& values) {
    each(values, [&](auto bit) {
      bool value = bit;
      archive.plain(value);
      bit = value;
    });
  };
  text(manifest.folder);
  text(manifest.program);
  each(manifest.options, text);
  flags(manifest.distributed);

  Invocation& invocation = manifest.invocation;
  each(invocation.files, text);
  std::vector<std::pair<std::string, std::string>> parameters(invocation.parameters.begin(),
                                                              invocation.parameters.end());
  each(parameters, [&](auto& parameter) {
    text(parameter.first);
    text(parameter.second);
  });
  invocation.parameters = {parameters.begin(), parameters.end()};
  std::string format = invocation.stdout_format.value_or("");
  text(format);
  if (!format.empty()) invocation.stdout_format = format;

  each(manifest.waves, [&](Wave& wave) {
    archive.plain(wave.node);
    archive.plain(wave.stage);
    archive.plain(wave.tasks);
    each(wave.parts, [&](ReadPart& part) { each(part, [&](ReadPiece& piece) { archive.plain(piece); }); });
  });
  each(manifest.gathers, [&](Gather& gather) {
    archive.plain(gather.node);
    archive.plain(gather.is_other);
    flags(gather.needs.columns);
    archive.plain(gather.needs.places);
  });
}

}  // namespace

std::string Manifest::serialise() const {
  Saver writer;
  Manifest copy = *this;
  transfer(writer, copy);
  return std::move(writer.bytes);
}

Manifest Manifest::parse(std::string_view bytes) {
  Loader reader(bytes);
  Manifest manifest;
  transfer(reader, manifest);
  return manifest;
}

}  // namespace wring
