#pragma once

#include "cli/inspect/subject.h"

namespace wring::inspect {

// What the evidence says about a stream's encoding.
struct Verdict {
  enum class Cure {
    scrub,           // It is UTF-8, and any invalid bytes are strays.
    convert,         // From `encoding`.
    convert_strays,  // It is UTF-8 mixed with `encoding`.
    ask,             // It needs converting, but the bytes do not say from what.
    none,            // It is no text.
  };
  std::string evidence;
  Cure cure = Cure::scrub;
  std::string encoding = {};
};

Verdict judge_encoding(const Subject& subject, const Tally& tally);

// "É in Windows-1252, ╔ in CP437 and CP850" for the common code pages.
std::string describe_stray(char byte);

}  // namespace wring::inspect
