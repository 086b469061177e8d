#include "text/sentences.h"

#include "core/fail.h"
#include "support/testing.h"
#include "text/unicode.h"

namespace quaver {
namespace {

using Strings = std::vector<std::string>;

Strings sentences_of(std::string_view bytes, std::size_t fragment_length = 100'000) {
  const std::u32string text = to_characters(bytes);
  SentenceSplitter splitter;
  Strings sentences(1);
  const auto take = [&](const std::vector<SentenceSplitter::Piece>& pieces) {
    for (const auto& piece : pieces) {
      sentences.back() += to_bytes(piece.text);
      if (piece.ends_sentence) sentences.emplace_back();
    }
  };
  for (std::size_t at = 0; at < text.size(); at += fragment_length)
    take(splitter.write(text.substr(at, fragment_length)));
  take(splitter.flush());
  EXPECT_EQ(sentences.back(), "");
  sentences.pop_back();
  return sentences;
}

// A | marks the end of each sentence but the last.
const Strings marked_texts = {
    "It rains.| Shall we stay in?| Yes!| Good.",
    "The stall on Elm Dr. charges 7.25.| It shuts at 5 p.m. on Fridays.",
    "Ask Dr. Okafor or Mrs. Lund, e.g. Monday.| They live on Oak St.| We don't.",
    "J. R. Hartley joined the U.S. Navy.| He left the U.S.| Then he wrote.",
    "See fig. 3 and No. 12.| I said no.| Nobody came.",
    "Bring pens, ink, etc.| Paper is free.",
    "I am 25.| My train leaves at 10:30.| Come at 9.| Bring tea.",
    "Open example.com or mail a.b@c.org.| Version 1.2.3 is out.",
    "\"Stop!\" she said.| \"Why?\"| Nobody knew (or cared.)| It's John's.| Fine.",
    "Well... maybe.| Wait...| What?!| Oh.",
    "... And so on.| **Done.**| Great!🎉| Next.",
    "Great 🎉| The end is near 🎉 and I ❤ Oslo.",
    "all in small letters.| does it split?| yes",
    "## Plan|\n1. Buy milk|\n2. Go home|\n- rest|\n\nthe end",
    "This line is as long as those of a wrapped page, and it goes on to\nLondon, where\nit ends.|\nNext|\n\nlast",
    "А. С. Пушкин жил тут.| Дом стоит на ул. Мира, д. 5, в г. Твери.| Его строили в 1820 г.| Потом продали.",
    "Книги, ноты и т. д.| Всё за 5 тыс. руб. в месяц, т. е. Даром.| «Иди!» — сказал он.| Я пошёл.",
    "Am 3. Oktober kam Hr. Weiß, z. B. Montag.| „Schön.“| Das 2. Mal war besser.",
    "M. Petit dit : « Bonjour ! »| Ça va ?| Oui.",
    "La Sra. Ruiz vive en EE. UU.| ¿Vienes?| ¡Sí!",
    "Il Dott. Neri è qui, ad es. Lunedì.| O Sr. Costa também.",
    "晴れです。|傘は要りますか？|「いいえ。」と言った。|３．５度です。",
    "他说：“好。”|我们走吧！|“去看《你好！北京》吗?”|行.|价格是3.5元。",
    "안녕하세요.| 오늘은 3.5도입니다.| \"춥다.\"라고 했어요.",
};

TEST(Sentences, EndWhereAReaderWouldEndThemHoweverTheTextIsCut) {
  for (const std::string& marked : marked_texts) {
    std::string text;
    Strings expected;
    std::istringstream parts(marked);
    for (std::string part; std::getline(parts, part, '|'); text += part) expected.emplace_back(trim_white_space(part));
    ASSERT_EQ(sentences_of(text), expected);
    EXPECT_EQ(sentences_of(text, 1), expected);
  }
}

TEST(Sentences, AreBoundedWithoutPunctuation) {
  for (const char* unit : {"好", "a", ".", "e\u0301", "word ", "so 1,000, "}) {
    const std::string text = join(Strings(2000, unit), "");
    const Strings sentences = sentences_of(text);
    EXPECT_EQ(join(sentences, text.ends_with(' ') ? " " : ""), trim_white_space(text));
    for (const std::string& sentence : sentences) {
      EXPECT_LE(count_characters(sentence), 501) << unit;
      EXPECT_FALSE(sentence.starts_with("\u0301") || sentence.starts_with("000"));
    }
  }
}

}  // namespace
}  // namespace quaver
