#pragma once

// What differs between Chinese, Japanese and Korean. Lists are written as for a Lexicon.

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace quaver::normalize::asian {

// Its names in Chinese, Japanese and Korean. The number stands at "_", or else before the name.
struct Measure {
  std::string_view written;
  std::array<std::string_view, 3> names;
};

constexpr auto currencies = std::to_array<Measure>({
    {"$|＄", {"美元", "ドル", "달러"}},
    {"US$|USD", {"美元", "アメリカドル", "달러"}},
    {"¥|￥", {"元", "円", "엔"}},
    {"CNY|RMB", {"元人民币", "人民元", "위안"}},
    {"JPY|JP¥", {"日元", "円", "엔"}},
    {"₩|￦|KRW|krw", {"韩元", "ウォン", "원"}},
    {"€|EUR", {"欧元", "ユーロ", "유로"}},
    {"£|￡|GBP", {"英镑", "ポンド", "파운드"}},
    {"HK$|HKD", {"港元", "香港ドル", "홍콩 달러"}},
    {"NT$|TWD", {"新台币", "台湾ドル", "대만 달러"}},
    {"CA$|CAD", {"加元", "カナダドル", "캐나다 달러"}},
    {"A$|AUD", {"澳元", "オーストラリアドル", "호주 달러"}},
    {"CHF", {"瑞士法郎", "スイスフラン", "스위스 프랑"}},
    {"₽|RUB", {"卢布", "ルーブル", "루블"}},
    {"₹|INR", {"卢比", "ルピー", "루피"}},
});

constexpr std::size_t percent_row = 0, degree_row = 3;  // up to it, 2 counts nothing
constexpr auto units = std::to_array<Measure>({
    {"%|％", {"百分之_", "パーセント", "퍼센트"}},
    {"°C|℃", {"摄氏度", "度", "도"}},
    {"°F|℉", {"华氏度", "華氏_度", "화씨 _도"}},
    {"°", {"度", "度", "도"}},
    {"mm|㎜", {"毫米", "ミリメートル", "밀리미터"}},
    {"cm|㎝", {"厘米", "センチメートル", "센티미터"}},
    {"m", {"米", "メートル", "미터"}},
    {"km|㎞", {"公里", "キロメートル", "킬로미터"}},
    {"km/h", {"每小时_公里", "キロメートル毎時", "시속 _ 킬로미터"}},
    {"m/s", {"每秒_米", "メートル毎秒", "초속 _ 미터"}},
    {"m²|m2|㎡", {"平方米", "平方メートル", "제곱미터"}},
    {"km²|km2|㎢", {"平方公里", "平方キロメートル", "제곱킬로미터"}},
    {"m³|m3|㎥", {"立方米", "立方メートル", "세제곱미터"}},
    {"mg|㎎", {"毫克", "ミリグラム", "밀리그램"}},
    {"g", {"克", "グラム", "그램"}},
    {"kg|㎏", {"千克", "キログラム", "킬로그램"}},
    {"ml|mL", {"毫升", "ミリリットル", "밀리리터"}},
    {"L", {"升", "リットル", "리터"}},
    {"ms", {"毫秒", "ミリ秒", "밀리초"}},
    {"kW", {"千瓦", "キロワット", "킬로와트"}},
    {"Hz", {"赫兹", "ヘルツ", "헤르츠"}},
});

// What the word after a number does to its reading.
enum class Kind {
  Plain,   // nothing: it only starts like another counter, or shows that the number is no code
  Native,  // 两个, 두 개
  Unsure,  // 3번 is "number three" or "three times"
  Year,
  Month,
  Day,
  Hour,
  Minute,
  People,
  Yen,
  Ordinal,
  Room,
};

struct Counter {
  std::string_view written;
  Kind kind;
};

// A number and its counter that are said as one word.
struct Irregular {
  Kind kind;
  int value;
  std::string_view spoken;
};

struct Facts {
  const char* locale;
  std::size_t column;  // in the tables of measures
  const char* cardinal = "%spellout-cardinal";
  const char* native = nullptr;  // ICU's rules for numbers before a Native counter
  int last_native = 0;

  std::array<std::string_view, 10> digits, code_digits;
  std::array<std::string_view, 3> signs;
  std::string_view space;
  std::string_view point, parts_of, also, to, versus, pause;
  std::string_view year, month, day, hour, minute, second;
  std::string_view ordinal_prefix, phone_plus;

  bool years_in_digits = false;
  bool large_numbers = false;   // are put right as Chinese needs, below
  bool padded_minutes = false;  // 三点零五分
  bool mobile_numbers = false;  // eleven digits from 13 to 19 are one
  std::string_view scales;
  std::span<const Counter> counters;
  std::span<const Irregular> irregulars;
  std::string_view after_counters;  // if there are any, other letters make a counter the start of another word
  std::string_view before_codes;
  std::string_view after_durations;  // of years
  std::string_view after_days;
  std::span<const std::string_view> particles;  // after a consonant, and after a vowel
  std::string_view weekdays, weekday_ending;
};

constexpr auto chinese_counters = std::to_array<Counter>({
    {"个|個|位|名|人|只|隻|条|條|张|張|本|件|次|遍|台|辆|輛|家|种|種|份|杯|瓶|碗|双|雙|对|套|把|支|根|片|块|塊|元|毛|"
     "角|岁|歲|"
     "天|周|倍|项|項|场|場|部|首|篇|句|颗|棵|座|间|架|头|匹|批|斤|吨|米|公里|公斤|小时|小時|分钟|分鐘|秒|美元|欧元|"
     "英镑|口|箱|袋",
     Kind::Native},
    {"分之|年级|年級|两|楼|层|度|路|多|余|次方|次元", Kind::Plain},
    {"室|房间|房間|号房|號房", Kind::Room},
    {"年", Kind::Year},
    {"月", Kind::Month},
    {"日|号|號", Kind::Day},
    {"点|點", Kind::Hour},
    {"分", Kind::Minute},
});

// 二 gives way to 两 at the start of a large number.
constexpr std::array<std::string_view, 3> chinese_large_twos = {"二千", "二万", "二亿"};
constexpr std::string_view chinese_two = "两";
// From here on ICU leaves out a 零, and its 兆 is a million to many readers.
constexpr std::string_view chinese_hundred_million = "亿";

constexpr Facts chinese = {
    .locale = "zh",
    .column = 0,
    .native = "%spellout-cardinal-alternate2",
    .last_native = 2,
    .digits = {"零", "一", "二", "三", "四", "五", "六", "七", "八", "九"},
    .code_digits = {"零", "幺", "二", "三", "四", "五", "六", "七", "八", "九"},
    .signs = {"负", "正", "正负"},
    .point = "点",
    .parts_of = "分之",
    .also = "又",
    .to = "到",
    .versus = "比",
    .pause = "，",
    .year = "年",
    .month = "月",
    .day = "日",
    .hour = "点",
    .minute = "分",
    .second = "秒",
    .ordinal_prefix = "第",
    .phone_plus = "加",
    .years_in_digits = true,
    .large_numbers = true,
    .padded_minutes = true,
    .mobile_numbers = true,
    .scales = "百|千|万|萬|亿|億|十万|百万|千万|十亿|百亿|千亿|万亿|多万|多亿|余万",
    .counters = chinese_counters,
    .before_codes = "拨打|撥打|拨|致电|电话|電話|热线|手机号|号码|號碼|验证码|密码|尾号|编号|邮编|房间号|报警",
    .after_durations = "前|后|後|多|来|历史|的历史|之久|以上",
};

constexpr auto japanese_counters = std::to_array<Counter>({
    {"人前|人称|人三脚|人間|日本|円玉|円札|個|回|本|枚|件|台|名|歳|秒", Kind::Plain},
    {"年", Kind::Year},
    {"月", Kind::Month},
    {"日", Kind::Day},
    {"時", Kind::Hour},
    {"分", Kind::Minute},
    {"人", Kind::People},
    {"円", Kind::Yen},
    {"号室", Kind::Room},
});

constexpr auto japanese_irregulars = std::to_array<Irregular>({
    {Kind::Month, 1, "いちがつ"},
    {Kind::Month, 2, "にがつ"},
    {Kind::Month, 3, "さんがつ"},
    {Kind::Month, 4, "しがつ"},
    {Kind::Month, 5, "ごがつ"},
    {Kind::Month, 6, "ろくがつ"},
    {Kind::Month, 7, "しちがつ"},
    {Kind::Month, 8, "はちがつ"},
    {Kind::Month, 9, "くがつ"},
    {Kind::Month, 10, "じゅうがつ"},
    {Kind::Month, 11, "じゅういちがつ"},
    {Kind::Month, 12, "じゅうにがつ"},
    {Kind::Day, 1, "ついたち"},
    {Kind::Day, 2, "ふつか"},
    {Kind::Day, 3, "みっか"},
    {Kind::Day, 4, "よっか"},
    {Kind::Day, 5, "いつか"},
    {Kind::Day, 6, "むいか"},
    {Kind::Day, 7, "なのか"},
    {Kind::Day, 8, "ようか"},
    {Kind::Day, 9, "ここのか"},
    {Kind::Day, 10, "とおか"},
    {Kind::Day, 14, "じゅうよっか"},
    {Kind::Day, 20, "はつか"},
    {Kind::Day, 24, "にじゅうよっか"},
    {Kind::People, 1, "ひとり"},
    {Kind::People, 2, "ふたり"},
});

// Units, tens, hundreds and thousands.
constexpr std::array<std::array<std::string_view, 10>, 4> kana_places = {{
    {"", "いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう"},
    {"", "じゅう", "にじゅう", "さんじゅう", "よんじゅう", "ごじゅう", "ろくじゅう", "ななじゅう", "はちじゅう",
     "きゅうじゅう"},
    {"", "ひゃく", "にひゃく", "さんびゃく", "よんひゃく", "ごひゃく", "ろっぴゃく", "ななひゃく", "はっぴゃく",
     "きゅうひゃく"},
    {"", "せん", "にせん", "さんぜん", "よんせん", "ごせん", "ろくせん", "ななせん", "はっせん", "きゅうせん"},
}};
constexpr std::string_view kana_myriad = "まん", kana_yen = "えん", kana_four_yen = "よえん";
// How kana_places' units end: に and せんえん would be heard as two thousand yen.
constexpr std::u32string_view kana_digit_ends = U"ちにんごくなう";

constexpr Facts japanese = {
    .locale = "ja",
    .column = 1,
    .digits = {"零", "一", "二", "三", "四", "五", "六", "七", "八", "九"},
    .code_digits = {"ゼロ", "一", "二", "三", "四", "五", "六", "七", "八", "九"},
    .signs = {"マイナス", "プラス", "プラスマイナス"},
    .point = "点",
    .parts_of = "分の",
    .also = "と",
    .to = "から",
    .versus = "対",
    .pause = "の",
    .year = "年",
    .month = "月",
    .day = "日",
    .hour = "時",
    .minute = "分",
    .second = "秒",
    .ordinal_prefix = "第",
    .phone_plus = "プラス",
    .scales = "千|万|百万|千万|億|千億|兆",
    .counters = japanese_counters,
    .irregulars = japanese_irregulars,
    .before_codes = "電話|番号|コード|内線",
    .after_days = "から|まで|〜|～",
    .weekdays = "月|火|水|木|金|土|日",
    .weekday_ending = "曜日",
};

constexpr auto korean_counters = std::to_array<Counter>({
    {"개|명|사람|마리|살|시간|달|잔|병|그릇|켤레|벌|송이|가지|군데|곳|채|척|자루|그루|판|통|봉지|상자|조각|바퀴|걸음|"
     "곡|배|줄|컵|끼",
     Kind::Native},
    {"번|대|장|권|편", Kind::Unsure},
    {"개월|개국|개년|달러|원|초|세|층|호|회|위|점", Kind::Plain},
    {"년", Kind::Year},
    {"월", Kind::Month},
    {"일", Kind::Day},
    {"시", Kind::Hour},
    {"분", Kind::Minute},
    {"번째", Kind::Ordinal},
});

constexpr auto korean_irregulars =
    std::to_array<Irregular>({{Kind::Month, 6, "유월"}, {Kind::Month, 10, "시월"}, {Kind::Ordinal, 1, "첫 번째"}});

constexpr std::array<std::string_view, 4> korean_particles = {"이|가", "은|는", "을|를", "과|와"};
// Unicode orders the syllables so that every 28th ends in a vowel.
constexpr char32_t first_hangul = U'가', hangul_finals = 28;

constexpr Facts korean = {
    .locale = "ko",
    .column = 2,
    .cardinal = "%spellout-cardinal-sinokorean",
    .native = "%spellout-cardinal-native-attributive",
    .last_native = 99,
    .digits = {"영", "일", "이", "삼", "사", "오", "육", "칠", "팔", "구"},
    .code_digits = {"공", "일", "이", "삼", "사", "오", "육", "칠", "팔", "구"},
    .signs = {"마이너스 ", "플러스 ", "플러스 마이너스 "},
    .space = " ",
    .point = " 점 ",
    .parts_of = "분의 ",
    .to = "에서 ",
    .versus = " 대 ",
    .pause = ", ",
    .year = "년",
    .month = "월",
    .day = "일",
    .hour = "시",
    .minute = "분",
    .second = "초",
    .ordinal_prefix = "제",
    .phone_plus = "플러스 ",
    .scales = "백|천|만|십만|백만|천만|억|십억|백억|천억|조",
    .counters = korean_counters,
    .irregulars = korean_irregulars,
    .after_counters =
        "은|는|이|가|을|를|에|의|도|만|과|와|로|으|나|랑|씩|쯤|째|입|인|였|예|요|다|부|까|당|밖|뿐|반|경|께|짜|보|정|"
        "간|동",
    .before_codes = "전화|번호|코드",
    .after_days = "부터|까지",
    .particles = korean_particles,
    .weekdays = "월|화|수|목|금|토|일",
    .weekday_ending = "요일",
};

}  // namespace quaver::normalize::asian
