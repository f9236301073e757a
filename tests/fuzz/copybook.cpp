#include "format/record_layout.h"
#include "fuzzing.h"

void fuzz(std::string_view input) {
  const wring::RecordLayout layout = wring::parse_copybook(input, "copybook");
  for (const wring::FixedField& field : layout.fields) {
    const bool fits = field.size > 0 && field.offset + field.size <= layout.record_size;
    require_equal(fits ? "" : field.name + "?", "", "a field that is empty or outside its record");
  }
}
