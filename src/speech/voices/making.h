#pragma once

#include <string_view>

#include "quaver/synthesizer.h"
#include "quaver/voice.h"

namespace quaver {

// A recording of the person whom the request's instruction describes, saying `text`, or two stock sentences if that is
// empty. The request's language must be empty or a lower-case English name.
Reference design_reference(const Synthesizer& synthesizer, Request request, std::string_view text);

}  // namespace quaver
