#include "text/front_end.h"

#include <unicode/regex.h>

#include <random>

#include "core/fail.h"
#include "support/testing.h"
#include "text/unicode.h"
#include "text/utf16.h"

namespace quaver {
namespace {

using testing::ElementsAre;
using Strings = std::vector<std::string>;
using Cases = std::vector<std::pair<std::string, std::string>>;

const TextOptions unnormalized{.normalize = false};

std::string repeated(std::string_view text, int count) { return join(Strings(count, std::string(text)), ""); }

std::vector<Passage> passages_of(const std::string& text, const TextOptions& options = {},
                                 const std::string& language = "", int max_characters = 0) {
  PassageReader reader(text, options, language, max_characters);
  std::vector<Passage> passages;
  while (std::optional<Passage> passage = reader.next()) passages.push_back(*passage);
  return passages;
}

template <class Field>
std::vector<Field> each(const std::vector<Passage>& passages, Field Passage::* field) {
  std::vector<Field> fields;
  for (const Passage& passage : passages) fields.push_back(passage.*field);
  return fields;
}

struct LiveText {
  std::vector<Passage> sentences;
  std::vector<Strings> pieces;  // of each
};

LiveText live(const std::string& text, const TextOptions& options, const std::string& language,
              std::size_t fragment_bytes) {
  FrontEnd front_end(options, language);
  LiveText result;
  bool is_open = false;
  const auto take = [&](const std::vector<FrontEnd::Piece>& pieces) {
    for (const FrontEnd::Piece& piece : pieces) {
      if (is_open) {
        result.sentences.back().written += piece.written;
        result.sentences.back().spoken += piece.spoken;
      } else {
        EXPECT_TRUE(has_letter_or_digit(piece.spoken) || (piece.spoken.empty() && piece.exact_pause)) << text;
        result.sentences.push_back(piece);
        result.pieces.emplace_back();
      }
      result.pieces.back().push_back(piece.spoken);
      is_open = !piece.ends_sentence;
    }
  };
  for (std::size_t at = 0; at < text.size(); at += fragment_bytes)
    take(front_end.write(text.substr(at, fragment_bytes)));
  take(front_end.flush());
  EXPECT_FALSE(is_open) << text;
  return result;
}

// A | stands between sentences.
void expect_spoken(const Cases& cases, const TextOptions& options, const std::string& language = "english") {
  for (const auto& [text, expected] : cases) {
    const std::vector<Passage> sentences = passages_of(text, options, language);
    EXPECT_EQ(join(each(sentences, &Passage::spoken), "|"), expected) << text;
    EXPECT_TRUE(live(text, options, language, 1).sentences == sentences) << text;
  }
}

TEST(Cleaning, InvisibleCharactersChangeNothing) {
  const std::vector<Passage> clean = passages_of("It costs $5 now.\nSee the café.\n\nThe end");
  for (const char* text :
       {"\uFEFFIt\u00A0costs\t $5\u2009now.\r\nSee the cafe\u0301.\r\n\r\nThe end\r\n",
        "It co\u00ADsts $\u200B5 n\u2060ow.\u2028See\u3000the\a café\u200E.\n \nThe\x7F end",
        "\x1B[1;31mIt\x1B(B\x1B[m costs $5 now.\rSee \x1B]8;;http://a.b\x1B\\the\x1B]8;;\a café.\r\rThe end"}) {
    EXPECT_TRUE(passages_of(text) == clean) << text;
    EXPECT_TRUE(live(text, {}, "", 1).sentences == clean) << text;
  }
  expect_spoken({{"a well-\nknown\nfact", "a well-known fact"}, {"今天天气，\n很好", "今天天气，很好"}}, unnormalized);
}

TEST(Cleaning, StressMarksAreLeftOutOrPassedOn) {
  const std::string text = "Я плачу́, плач+у, +утро, зáмок, ёж, е\u0308ж, cafe\u0301, 2+а";
  expect_spoken({{text, "Я плачу, плачу, утро, замок, ёж, ёж, café, 2+а"}}, unnormalized, "russian");
  expect_spoken({{text, "Я плачу́, плачу́, у́тро, за́мок, ёж, ёж, café, 2+а"}},
                {.normalize = false, .keep_stress_marks = true}, "russian");
}

TEST(Markdown, IsReadAsAPersonWouldReadIt) {
  expect_spoken(
      {{"## Plan\n- **Buy** [milk](https://example.com/a?b=1) 🎉", "Plan.|Buy milk."},
       {"*so*, 2 * 3 in my_var", "so, 2 * 3 in my_var"},
       {"_One. Two_ and ***three*** or ~~four~~ \\*five\\*", "One.|Two and three or four *five*"},
       {"[Why? A guide](http://a.b/c_(d) \"Title\") ![a cat](c.png)[^1] <https://a.org>",
        "Why?|A guide a cat https://a.org"},
       {"![dot](data:image/png;base64," + repeated("AAAA", 2000) + ") here", "dot here"},
       {"Steps:\n1. Go\n   home\n2. Rest!\n   * [x] sleep", "Steps:|1. Go home.|2. Rest!|sleep."},
       {"> quoted text\n> goes on\n\n* * *\n\nTitle\n=====\n# Last #", "quoted text goes on|Title.|Last."},
       {"Use `*a* <b>`:\n```c\nx = *p; // # <b>\n```\nDone", "Use *a* <b>:|x = *p; // # <b>|Done"},
       {"| Name | Paid |\n|---|:-:|\n| Bob | ✅ |\n| Al | ❌ |\n\nNext", "Name, Paid.|Bob, yes.|Al, no.|Next"},
       {"|A|B|\n|-|-|\n|1|2|", "A, B.|1, 2."},
       {"---\ntitle: x\n---\nText <!-- note --><b>bold</b><br>Q&amp;A &#233;\n\n[1]: https://a.org", "Text bold|Q&A é"},
       {"这是**重点。**内容\n# 标题", "这是重点。|内容|标题。"},
       {"Hi👋there 👨‍👩‍👧 🇩🇪, pick 1️⃣ 👍🏽!", "Hi there, pick 1!"},
       {"🎉 ... ---", ""},
       {"?! — … «» ¿? ・・・ _", ""}},
      unnormalized);
}

TEST(Markdown, ProseLosesNothing) {
  for (const std::string text :
       {"— Yes, he said - and left", "2*3*4 and 2**8 and (a)*(b)*(c)", "a < b and c > d, a <b and c> d", "~5 to ~10",
        "my_var_name and a.org/_b_/c", "#1 fan", "> 5 is true", "+ 7 degrees", "|x| is small", "*.txt and *args",
        "f[i](x) in [0, 1) or g[j](y)", "vector<string> List<A> AT&T; &c", "don`t or can`t", "C:\\Users\\me",
        "**** 1234"}) {
    expect_spoken({{text, text}}, unnormalized);
  }
  expect_spoken({{"    An indented paragraph.\n\n1984. It was cold", "An indented paragraph.|1984.|It was cold"}},
                unnormalized);
}

TEST(Markup, ATagThatASentenceMentionsIsAWordOfIt) {
  for (const std::string text : {"Use the <p> tag, or a <div>.", "Put your <token> and <voice> here", "使用<p>标签"}) {
    expect_spoken({{text, text}}, unnormalized);
  }
  expect_spoken({{"Say <emphasis> this. And <b>that</b> </emphasis> now", "Say this.|And that now"},
                 {"One<p>Two. <p> Three <br> four <s id='a'> five", "One|Two.|Three|four|five"},
                 {"<speak>One <p> two</speak>", "One|two"}},
                unnormalized);
}

TEST(Markup, EachKindReadsOnlyItsOwn) {
  const std::string text = "# *a* <sub alias='b'>c</sub> &amp; <x>";
  expect_spoken({{text, "a b & <x>."}}, unnormalized);
  expect_spoken({{text, text}}, {.normalize = false, .markup = Markup::None});
  expect_spoken({{text, "a c & <x>."}}, {.normalize = false, .markup = Markup::Markdown});
  expect_spoken({{text, "# *a* b &"}}, {.normalize = false, .markup = Markup::Ssml});
}

TEST(Ssml, SetsPausesAndVoices) {
  const std::string text = R"(<?xml version="1.0"?><speak>
    <break time="2s"/>Wait
    Here<break time="500ms"/> <break time='1s'/>. <voice name="Eric">I am <sub alias="Doctor">Dr.</sub> Who
    <voice name="Aiden"><s>Me too</s></voice></voice>, he said.<p>Bye</p><break/></speak>)";
  const std::vector<Passage> expected = {{"Wait Here", "Wait Here", "english", "", 2, true},
                                         {"I am Dr. Who", "I am Doctor Who", "english", "Eric", 1.5, true},
                                         {"Me too", "Me too", "english", "Aiden", 0.35, false},
                                         {"he said.", "he said.", "english", "", 0.35, false},
                                         {"Bye", "Bye", "english", "", 0.7, false},
                                         {"", "", "", "", 0.4, true}};
  EXPECT_TRUE(passages_of(text, {}, "english", 300) == expected);
  EXPECT_TRUE(live(text, {}, "english", 1).sentences == expected);
  EXPECT_THAT(PassageReader(text, {}, "", 0).voices(), ElementsAre("Aiden", "Eric"));
}

TEST(Ssml, CharacterDataIsText) {
  expect_spoken({{"<speak>Say <![CDATA[<p>a[0]] &amp; b]]> <s>now</s></speak>", "Say <p>a[0]] &amp; b|now"}},
                unnormalized);
}

TEST(Ssml, SaysTextAsItIsTold) {
  const auto as = [](const char* kind, const char* text) {
    return concat("<say-as interpret-as=", kind, ">", text, "</say-as>");
  };
  expect_spoken({{as("characters", "ab1"), "A B one"},
                 {as("telephone", "55-10"), "five five, one zero"},
                 {as("cardinal", "1984"), "one thousand nine hundred eighty-four"},
                 {as("ordinal", "22") + " " + as("ordinal", "12"), "twenty-second twelfth"},
                 {as("date format=dmy", "3/4/2024"), "April third, twenty twenty-four"},
                 {"<audio src='a.mp3'><desc>a bell</desc>Ding</audio>", "Ding"},
                 {as("ordinal", "many") + " " + as("unheard-of", "things"), "many things"}},
                unnormalized);
  expect_spoken({{as("ordinal", "3"), "третий"}}, {}, "russian");
}

TEST(Ssml, WhatCannotBeObeyedIsRefusedAtOnce) {
  for (const auto& [text, message] : Cases{{"<break time='soon'/>", "500ms"},
                                           {"<break time='-1s'/>", "500ms"},
                                           {"<break strength='huge'/>", "x-strong"},
                                           {"<break time='61s'/>", "at most 60 s"},
                                           {repeated("a<break time='60s'/>", 61), "3600 s"},
                                           {repeated("<voice name='a'>", 17), "</voice>"},
                                           {"\xFF", "UTF-8"}}) {
    const std::string whole = repeated("Hello. ", 1000) + text;
    EXPECT_THAT([&] { PassageReader(whole, {}, "", 0); }, fails_with(ErrorCode::InvalidArgument, message));
  }
}

TEST(Dictionary, ReplacesTheLongestMatch) {
  const auto dictionary = std::make_shared<Dictionary>(
      "# Version 1\n\nsql = sequel\nsql server = the server\nUS = you ess\nC++ = see plus plus\n❤️ = love\nerm =\n"
      "gif=gif\ngif = jif\nгермион* = герми+он*\n重庆 = 虫庆\nagent = 7\n");
  expect_spoken({{"Ask us in the US", "Ask us in the you ess"},
                 {"SQL, mysql, sqlite and sql\nserver", "Sequel, mysql, sqlite and the server"},
                 {"I❤️C++, erm, and a gif", "I love see plus plus, and a jif"},
                 {"с Гермионой", "с Гермионой"},
                 {"去重庆吧，好", "去虫庆吧，好"},
                 {"the agent", "the seven"}},
                {.dictionary = dictionary});
  expect_spoken({{"с Гермионой", "с Гермио́ной"}}, {.dictionary = dictionary, .keep_stress_marks = true}, "russian");
  expect_spoken({{"a gif of sql server in sql", "a jif of the server in squeal"}},
                {.dictionary = std::make_shared<Dictionary>("sql = squeal", "", dictionary)});
  for (const std::string& bad : Strings{"a = b\nno sign", "a = b\nc = d*", "\n" + repeated("a", 101) + " = b"}) {
    EXPECT_THAT([&] { Dictionary(bad, "words.txt"); }, fails_with(ErrorCode::InvalidArgument, "words.txt, line 2"));
  }
}

TEST(Dictionary, CannotMakeATextMuchLonger) {
  const TextOptions options{.dictionary =
                                std::make_shared<Dictionary>("x = " + repeated("word ", 39) +
                                                             "\ny = 777777\nAPI = application programming interface")};
  EXPECT_GT(passages_of("x x x", options, "english").at(0).spoken.size(), 500);
  EXPECT_EQ(passages_of(repeated("An API! ", 500), options, "english").size(), 500);
  EXPECT_FALSE(passages_of(repeated("777777777777 ", 500), options, "english").empty());
  for (const char* word : {"x ", "y "}) {
    const std::string text = repeated(word, 500);
    EXPECT_THAT([&] { passages_of(text, options, "english"); }, fails_with(ErrorCode::InvalidArgument, "10 times"));
    EXPECT_THAT([&] { live(text, options, "english", 1); }, fails_with(ErrorCode::InvalidArgument, "10 times"));
  }
}

TEST(Language, ComesFromTheText) {
  for (const auto& [text, expected] :
       Cases{{"It costs five dollars.", "english"},
             {"Hallo! Wie geht es dir? OK. Los Angeles. The train is late, as it always is.",
              "german german german german english"},
             {"C'est trop cher pour moi.", "french"},
             {"¿Dónde está? La casa es muy grande.", "spanish spanish"},
             {"Non so dove sia la stazione.", "italian"},
             {"Você não tem nada.", "portuguese"},
             {"iPhone 15 стоит 100 рублей. Windows 10. OK.", "russian russian russian"},
             {"We met Пушкин in the park. Leonardo da Vinci.", "english english"},
             {"涨了300倍，买2个。", "chinese"},
             {"4月20日に2人で8,000円。東京大学。", "japanese japanese"},
             {"오늘은 3도입니다.", "korean"},
             {"4 8 15", "english"},
             {"Total: $5.20", "english"},
             {"$1,204.05", "english"},
             {"1\n\n2024\n\nЭто было давно.", "russian russian russian"},
             {"Xanadu 7", ""},
             {"Це дуже гарний день. 5", " "},
             {"Ik heb het niet gezien.", ""},
             {"Γεια σου 5", ""}}) {
    const std::vector<Passage> sentences = passages_of(text);
    EXPECT_EQ(join(each(sentences, &Passage::language), " "), expected) << text;
    EXPECT_TRUE(live(text, {}, "", 1).sentences == sentences) << text;
  }
  EXPECT_EQ(passages_of("Xanadu 7").at(0).spoken, "Xanadu 7");
  EXPECT_EQ(passages_of("7", {}, "russian").at(0).spoken, "семь");
}

// What comes out before a flush, with | at the end of each sentence.
std::string released(std::string_view text, const std::string& language = "english") {
  std::string shown;
  for (const auto& piece : FrontEnd({}, language).write(text)) shown += piece.spoken + (piece.ends_sentence ? "|" : "");
  return shown;
}

TEST(LiveText, PlainWordsAreReleasedAsTheyComplete) {
  EXPECT_EQ(released("  If it rains, we don't g"), "If it rains, we don't");
  EXPECT_EQ(released("- **Buy some "), "Buy some");
  EXPECT_EQ(released("如果下雨，我们就、不", "chinese"), "如果下雨，我们就");
  EXPECT_EQ(released("晴れです。傘は", ""), "晴れです。|");
  EXPECT_EQ(released("A heading\n\n"), "A heading|");
  EXPECT_EQ(released("If ", ""), "");
  EXPECT_EQ(released("If you ", ""), "If you");
  for (const char* word : {"2", "$", "Dr.", "my_var", "[a", "a.org", "🎉"}) {
    EXPECT_EQ(released(concat("We saw ", word, " and more words ")), "We saw") << word;
  }
  EXPECT_EQ(released("We saw 2 cats. They ran off "), "We saw two cats.|They ran off");
}

TEST(LiveText, KnowsWhenAPauseMeansTheEnd) {
  const auto closed = [](std::string_view text) {
    FrontEnd front_end({}, "");
    front_end.write(text);
    return front_end.at_closing_punctuation();
  };
  for (const char* text :
       {"Let me check that.", "Really?\" ", "It is 7.", "42.", "42\n\n", "好。", "Plan B.", "Done! 🎉", "Done!",
        "**Done.**", "Use *args.", "Look:", "A line\n", "We met on Elm Dr.", "Ça va ?", "Use the <p> tag."}) {
    EXPECT_TRUE(closed(text)) << text;
  }
  for (const char* text : {"", " ", "If it rains,", "Ask Dr.", "Ask Dr. ", "At 10:", "7.2", "Yes. No", "In the U.S. Th",
                           "好。\xE5", "See [this](https://example.", "Wait. <break time='1."}) {
    EXPECT_FALSE(closed(text)) << text;
  }
}

TEST(LiveText, BadBytesAreRefusedAndLoseNothing) {
  FrontEnd front_end(unnormalized, "chinese");
  front_end.write("1 \xE5\xA5");
  EXPECT_THAT([&] { front_end.write("x"); }, fails_with(ErrorCode::InvalidArgument, "UTF-8"));
  EXPECT_THAT([&] { front_end.flush(); }, fails_with(ErrorCode::InvalidArgument, "inside a character"));
  front_end.write("\xBD");
  EXPECT_EQ(front_end.flush().at(0).spoken, "1 好");
  EXPECT_TRUE(front_end.flush().empty());
}

// Merges never cross the matches of the tokenizer's pattern, so texts with the same matches have the same ids.
Strings pretokenize(const Strings& texts) {
  UErrorCode status = U_ZERO_ERROR;
  static icu::RegexMatcher matcher(
      uR"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)",
      0, status);
  Strings matches;
  for (const std::string& text : texts) {
    const icu::UnicodeString units = to_utf16(text, "");
    for (matcher.reset(units); matcher.find(status);) matches.push_back(to_utf8(matcher.group(status)));
  }
  check_icu(status);
  return matches;
}

TEST(LiveText, RandomTextIsTheSameWhereverItIsCutAndItsPiecesTokeniseLikeTheWhole) {
  Strings atoms = {" ",
                   " ",
                   " ",
                   " ",
                   " ",
                   " ",
                   " ",
                   " ",
                   "\n",
                   "\n",
                   "\n\n",
                   "\r",
                   "\t",
                   "\u00A0",
                   ". ",
                   ", ",
                   "- ",
                   "# ",
                   "1. ",
                   "| ",
                   " the ",
                   " und ",
                   " мы ",
                   "<voice name='a'>",
                   "<break time='1s'/>",
                   "<sub alias='x y'>z. Z</sub>"};
  for_each_word(
      U"we The Dr A 's т у + \u0301 好 と 한 7 $ . , ! ? : … 。 ， 」 \" » - 🎉 ✅ * ** _ ` ``` ~~ [ ] ]( ( ) | --- > "
      U"< & "
      U"&amp; \\ <b> </b> <p> </voice> <speak> </speak> <!-- --> \x1B[ \u200B May",
      [&](Characters atom) { atoms.push_back(to_bytes(atom)); });
  const auto dictionary = std::make_shared<Dictionary>("we the = 7 of us\n好，と = x\nMay* = Mo*\n🎉 = hooray");
  std::mt19937 random(1);
  for (int round = 0; round < 600; ++round) {
    std::string text;
    for (int i = 0; i < 50; ++i) {
      const std::string& atom = atoms[random() % atoms.size()];
      text += repeated(atom, random() % 60 == 0 && !atom.starts_with("<voice") ? 70 : 1);
    }
    SCOPED_TRACE(text);
    const TextOptions options{.normalize = round % 7 != 0,
                              .markup = round % 5 < 4 ? static_cast<Markup>(round % 5) : Markup::Auto,
                              .dictionary = round % 3 == 0 ? dictionary : nullptr,
                              .keep_stress_marks = round % 11 == 0};
    const std::string language = Strings{"", "", "english", "russian"}[random() % 4];
    const std::vector<Passage> sentences = passages_of(text, options, language);
    for (const std::size_t fragment_bytes : {std::size_t{1}, std::size_t{2 + random() % 20}}) {
      const LiveText result = live(text, options, language, fragment_bytes);
      ASSERT_EQ(each(result.sentences, &Passage::spoken), each(sentences, &Passage::spoken));
      ASSERT_TRUE(result.sentences == sentences);
      for (const Strings& pieces : result.pieces) ASSERT_EQ(pretokenize(pieces), pretokenize({join(pieces, "")}));
    }
    for (const Passage& passage : passages_of(text, options, language, 40)) {
      ASSERT_EQ(trim_white_space(passage.spoken), passage.spoken);
      ASSERT_LE(count_characters(passage.spoken), 40);
    }
  }
}

TEST(Passages, RandomTextWithoutMarkupLosesNoLetterOrDigit) {
  const Strings atoms = {"we", "The", "Dr", "т",  "好", "7", " ", " ", "\n", ".", ",",
                         "。", "*",   "_",  "`a", "[",  "]", "|", "#", "-",  "<", ">"};
  const auto letters = [](const std::string& text) {
    std::u32string characters = to_characters(text);
    std::erase_if(characters, std::not_fn(is_spoken));
    return to_bytes(characters);
  };
  std::mt19937 random(2);
  for (int round = 0; round < 300; ++round) {
    std::string text = "A";
    for (int i = 0; i < 80; ++i) text += atoms[random() % atoms.size()];
    const std::vector<Passage> passages = passages_of(text, unnormalized, "", 30);
    ASSERT_EQ(letters(join(each(passages, &Passage::spoken))), letters(text)) << text;
    ASSERT_EQ(letters(join(each(passages, &Passage::written))), letters(text)) << text;
  }
}

TEST(Passages, HoldAsManyWholeSentencesAsFit) {
  const auto spoken = [](const std::string& text, int most) {
    return each(passages_of(text, unnormalized, "", most), &Passage::spoken);
  };
  EXPECT_THAT(spoken(" One.  Two.\nAsk Dr. No. End. ", 19), ElementsAre("One. Two.", "Ask Dr. No. End."));
  EXPECT_THAT(spoken("好的。好的。好的。", 14), ElementsAre("好的。好的。", "好的。"));
  EXPECT_THAT(spoken("A line\nAnother\n\nNext", 99), ElementsAre("A line\nAnother", "Next"));
  EXPECT_THAT(spoken(" \n", 10), ElementsAre());
  EXPECT_THAT(spoken("If it rains, we stay in all day long. Ok.", 20),
              ElementsAre("If it rains,", "we stay in all day", "long. Ok."));
}

TEST(Passages, CountSpokenCharactersAndKeepWhatWasWritten) {
  const std::vector<Passage> passages = passages_of("We sold 777 pens, 888 cups and 999 hats.", {}, "english", 50);
  EXPECT_THAT(each(passages, &Passage::written), ElementsAre("We sold 777 pens,", "888 cups and", "999 hats."));
  for (const Passage& passage : passages) EXPECT_LE(passage.spoken.size(), 50);
  for (const Passage& sentence : live(repeated("777777 ", 100), {}, "english", 7).sentences)
    EXPECT_LE(sentence.spoken.size(), 600);
}

TEST(Passages, PausesGrowFromSentencesToSections) {
  EXPECT_THAT(each(passages_of("One. Two.\nThree.\n\nFour.\n# Five\nSix"), &Passage::pause_seconds),
              ElementsAre(0, 0.35, 0.45, 0.7, 1.1, 0.7));
}

}  // namespace
}  // namespace quaver
