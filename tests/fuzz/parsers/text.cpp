#include <algorithm>
#include <fstream>
#include <random>

#include "fuzz/fuzz.h"
#include "text/characters.h"
#include "text/front_end.h"
#include "text/language.h"
#include "text/normalize/normalizer.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver::fuzz {
namespace {

// In bytes, for each byte that was written. A sign of one byte can be several Russian words.
constexpr std::size_t most_growth = 64;

bool is_utf8(std::string_view text) {
  return accepts(ErrorCode::InvalidArgument, [&] { check_utf8(text, "the text"); });
}

void check_spoken(std::string_view written, std::string_view spoken) {
  check(is_utf8(spoken), "what is spoken is UTF-8");
  check(spoken.size() <= most_growth * written.size(), "growth is bounded: ", spoken);
}

// The language's number, then a sentence.
void run_normalizer(std::string_view input) {
  const std::string_view language = spoken_languages[take_byte(input) % spoken_languages.size()];
  const std::string sentence = to_bytes(to_characters(input));
  const std::string spoken = normalize_sentence(sentence, language);
  check_spoken(sentence, spoken);

  std::size_t plain = 0;
  for (std::size_t end = 0; (end = sentence.find(' ', plain)) != std::string::npos; plain = end + 1) {
    if (!is_plain_word(sentence.substr(plain, end - plain), language)) break;
  }
  check(spoken.starts_with(sentence.substr(0, plain)), "plain words at the start are kept: ", spoken);
}

std::vector<std::string> normalizer_seeds() {
  std::vector<std::string> seeds;
  for (std::size_t number = 0; number < spoken_languages.size(); ++number) {
    std::ifstream cases(concat(QUAVER_TESTS_DIR "/text/normalizer/", spoken_languages[number], ".txt"));
    check(cases.is_open(), "there are cases of ", spoken_languages[number]);
    for (std::string line; std::getline(cases, line);) {
      if (!line.starts_with("# ")) seeds.push_back(static_cast<char>(number) + line.substr(0, line.find(" → ")));
    }
  }
  return seeds;
}

struct Reading {
  TextOptions options;
  std::string language;

  // Nothing if the text is refused. A `seed` of 0 writes it all at once.
  [[nodiscard]] std::optional<std::vector<Passage>> live(std::string_view text, unsigned seed) const {
    FrontEnd front_end(options, language);
    std::vector<Passage> sentences;
    bool is_open = false;
    const auto take = [&](const std::vector<FrontEnd::Piece>& pieces) {
      for (const FrontEnd::Piece& piece : pieces) {
        check(is_utf8(piece.written) && is_utf8(piece.spoken) && is_utf8(piece.voice), "a piece is UTF-8");
        check(piece.pause_seconds >= 0, "a pause is a length of time");
        if (is_open) {
          sentences.back().written += piece.written;
          sentences.back().spoken += piece.spoken;
        } else {
          check(has_letter_or_digit(piece.spoken) || piece.exact_pause, "a sentence starts with something to say");
          sentences.push_back(piece);
        }
        is_open = !piece.ends_sentence;
      }
    };
    std::minstd_rand random(seed);
    const bool accepted = accepts(ErrorCode::InvalidArgument, [&] {
      while (!text.empty()) {
        const std::string_view fragment = text.substr(0, seed == 0 ? text.size() : 1 + random() % (1 + seed % 16));
        text.remove_prefix(fragment.size());
        take(front_end.write(fragment));
        std::ignore = front_end.at_closing_punctuation();
      }
      take(front_end.flush());
      check(!is_open, "a flush ends the sentence");
    });
    return accepted ? std::optional(sentences) : std::nullopt;
  }
};

std::string describe(const std::optional<std::vector<Passage>>& sentences) {
  std::string text = sentences ? "\n" : "\nrefused\n";
  for (const Passage& one : sentences.value_or(std::vector<Passage>())) {
    text += concat('[', one.written, "] [", one.spoken, "] ", one.language, ' ', one.pause_seconds, '\n');
  }
  return text;
}

// Three bytes choose the options, the cuts and the language. The text may begin with a dictionary and a NUL.
void run_segmenter(std::string_view input) {
  const unsigned choices = take_byte(input);
  const unsigned cuts = take_byte(input);
  const unsigned language = take_byte(input) % 16;
  Reading reading{{.normalize = (choices & 4) == 0,
                   .markup = static_cast<Markup>(choices & 3),
                   .keep_stress_marks = (choices & 8) != 0},
                  std::string(language < spoken_languages.size() ? spoken_languages[language] : "")};
  const std::string bytes = (choices & 16) != 0 ? std::string(input) : to_bytes(to_characters(input));
  std::string text = bytes;
  if (const std::size_t end = bytes.find('\0'); end != std::string::npos) {
    const auto read = [&] { reading.options.dictionary = std::make_shared<Dictionary>(bytes.substr(0, end)); };
    if (accepts(ErrorCode::InvalidArgument, read)) text.erase(0, end + 1);
  }

  const auto whole = reading.live(text, 0);
  const auto cut = reading.live(text, 1 + cuts);
  if (whole != cut) check(false, "the cuts change nothing:", describe(whole), describe(cut));

  const int most = 20 + static_cast<int>(cuts);
  std::string spoken;
  const bool accepted = accepts(ErrorCode::InvalidArgument, [&] {
    PassageReader reader(text, reading.options, reading.language, most);
    while (const std::optional<Passage> passage = reader.next()) {
      check(length_of(to_characters(passage->spoken)) <= most, "a passage is within its limit: ", passage->spoken);
      spoken += passage->spoken;
    }
  });
  check(accepted == whole.has_value(), "a complete text is refused only if live text is");
  if (!reading.options.dictionary) check_spoken(text, spoken);
}

std::vector<std::string> segmenter_seeds() {
  using namespace std::string_literals;
  std::vector<std::string> seeds;
  const std::vector<std::string> sentences = normalizer_seeds();
  for (std::size_t at = 0; at < sentences.size(); at += 8) seeds.push_back("\0\0"s + sentences[at]);
  for (const std::string& text : {
           "---\ntitle: x\n---\n# Plan #\n- **Buy** [milk](http://a.b/c_(d) \"e\") 🎉\n  1. [x] _so_ ~~no~~ \\*"s,
           "> quote\n> on\n\n* * *\n\nTitle\n===\n![a](b.png)[^1] <https://a.org>\n\n[1]: https://a.org"s,
           "Use `*a*`:\n```c\nx = *p;\n```\n| A | B |\n|---|:-:|\n| 1 | ✅ |\n\nEnd"s,
           "<?xml version='1.0'?><speak><p><s>Hi</s></p><break time='1.5s'/><voice name=\"a\">You</voice></speak>"s,
           "<break strength='weak'/><sub alias='x y'>z. Z</sub><![CDATA[a<b]]><!-- c --><br>&amp;&#233;&#x41;"s,
           "<say-as interpret-as='characters'>ab1</say-as> <say-as interpret-as='ordinal'>21</say-as>"s,
           "<say-as interpret-as='date' format='dmy'>1.2.2003</say-as><say-as interpret-as='digits'>42</say-as>"s,
           "<say-as interpret-as='cardinal'>1984</say-as><say-as interpret-as='telephone'>555-0100</say-as>"s,
           "\uFEFFIt\u00A0is\r\n\x1B[1mso\x1B]8;;a\a. Dr. J. Doe said: \"Wait... no!\" (Why?) well-\nknown"s,
           "Я плачу́, плач+у, т. е. ёж. 今天很好。「はい」！ 한국어. Und der Hund… ¿Qué?"s,
           "we the = 7 of us\n# note\nMay* = Mo*\n好 = x\0So we the Mayor, 好."s,
           join(std::vector<std::string>(40, "777,777 and"), " "),
       }) {
    seeds.push_back("\0\0\x0F"s + text);
  }
  return seeds;
}

const Target normalizer("normalizer", run_normalizer, normalizer_seeds);
const Target segmenter("segmenter", run_segmenter, segmenter_seeds);

}  // namespace
}  // namespace quaver::fuzz
