#pragma once

#include <string>
#include <vector>

#include "quaver/text.h"
#include "text/characters.h"

namespace quaver {

class Dictionary::Entries {
 public:
  Entries(std::string_view lines, std::string_view origin, std::shared_ptr<const Dictionary> base);

  // The text with each longest match replaced, from the left. Stress marks in what is spoken are U+0301.
  [[nodiscard]] std::u32string apply(Characters text) const;
  // Whether a match starts in these words, or could if more followed.
  [[nodiscard]] bool may_apply(Characters words) const;

 private:
  struct Entry {
    std::u32string key;      // in lower case
    std::u32string exactly;  // as written, if it has a capital
    std::u32string spoken;
    int line = 0;
    bool is_stem = false;
    bool keeps_ending = false;
  };

  struct Match {
    const Entry* entry = nullptr;
    std::size_t end = 0;     // of the word, if it is a stem
    bool may_go_on = false;  // a longer entry starts with all the rest of the text
  };

  [[nodiscard]] Match find(Characters text, std::size_t start) const;
  [[nodiscard]] Match find_own(Characters text, std::size_t start) const;

  std::shared_ptr<const Dictionary> base_;
  std::vector<Entry> entries_;  // by key; of those that share one, the better comes later
};

}  // namespace quaver
