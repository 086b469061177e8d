#pragma once

#include <string>
#include <string_view>

namespace quaver {

// The sentence with its numbers, abbreviations, symbols and addresses in words. What no rule is sure of stays as it
// is, and so does all text in a language without rules. `language` is a lower-case English name. Thread-safe.
std::string normalize_sentence(std::string_view sentence, std::string_view language);

// `word` is what stands between white space, with its punctuation. A sentence that opens with plain words keeps them
// as they are, whatever follows, so live text can release them at once. They still decide how the rest is read
// ("к 21 марта"), so it is the whole sentence that must be normalised.
bool is_plain_word(std::string_view word, std::string_view language);

}  // namespace quaver
