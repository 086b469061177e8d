#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "text/normalize/tokens.h"

namespace quaver::normalize {

// A row of one of a language's tables.
using Row = std::optional<std::size_t>;

// Finds a table's written forms in text. A row is a string of forms, "km/h|kph|km / h", or has one as its member
// `written`. A form can be several tokens long, and a space in it stands for any white space. The first row wins.
class Lexicon {
 public:
  enum class Case { Exact, Any };

  struct Match {
    std::size_t row;
    std::size_t end;  // the token after it
  };

  Lexicon() = default;
  template <class Table>
  explicit Lexicon(const Table& table, Case letter_case = Case::Exact) : case_(letter_case) {
    std::size_t index = 0;
    for (const auto& row : table) {
      if constexpr (requires { row.written; }) {
        add(row.written, index++);
      } else {
        add(row, index++);
      }
    }
  }
  // A list of words, as one row.
  static Lexicon of(std::string_view forms, Case letter_case = Case::Any);

  // The longest form that starts at token `at`.
  std::optional<Match> find(const Tokens& tokens, std::size_t at) const;
  // The row of a form that is this one token.
  Row row_of(const Token& token) const;
  bool has(const Token& token) const { return row_of(token).has_value(); }
  // Whether a form starts at `at`, or could if a space and more text followed the last token.
  bool could_find(const Tokens& tokens, std::size_t at) const;

 private:
  void add(std::string_view forms, std::size_t row);
  void extend(std::string& key, const Token& token) const;

  // The starts of forms are here too, without a row, so that a search stops at the first token that leads nowhere.
  std::unordered_map<std::string, Row> rows_;
  Case case_ = Case::Exact;
};

}  // namespace quaver::normalize
