#pragma once

// How Russian writes measures, dates and times. Nouns are in their dictionary form.

#include <array>
#include <string_view>

#include "text/normalize/russian/agreement.h"
#include "text/normalize/words.h"

namespace quaver::normalize::russian::facts {

struct Name {
  std::string_view written, noun;
};

constexpr auto scale_names = std::to_array<Name>({
    {"тыс|тыс.|тысяча|тысячи|тысяч|тысячу|тысяче|тысячей|тысячам|тысячами|тысячах", "тысяча"},
    {"млн|млн.|миллион|миллиона|миллионов|миллиону|миллионе|миллионом|миллионам|миллионами|миллионах", "миллион"},
    {"млрд|млрд.|миллиард|миллиарда|миллиардов|миллиарду|миллиарде|миллиардом|миллиардам|миллиардами|миллиардах",
     "миллиард"},
    {"трлн|трлн.|триллион|триллиона|триллионов|триллиону|триллионе|триллионом|триллионам|триллионами|триллионах",
     "триллион"},
});

struct Currency {
  std::string_view written, noun, hundredth = {};
};

constexpr auto currencies = std::to_array<Currency>({
    {"₽|руб|руб.|р.|р|RUB|RUR", "рубль", "копейка"},
    {"коп|коп.", "копейка"},
    {"$|US$|USD|долл|долл.|дол.", "доллар", "цент"},
    {"€|EUR", "евро", "цент"},
    {"£|GBP", "фунт стерлингов", "пенс"},
    {"CNY|RMB", "юань"},
    {"JPY", "иена"},
    {"₴|UAH|грн|грн.", "гривна", "копейка"},
    {"₸|KZT|тг", "тенге"},
    {"BYN", "белорусский рубль", "копейка"},
    {"CHF", "швейцарский франк"},
    {"₹|INR", "рупия"},
    {"₩|KRW", "вона"},
    {"₺", "турецкая лира"},
    {"₿|BTC", "биткоин"},
    {"у.е.|у. е.", "условная единица"},
});

struct Unit {
  std::string_view written, noun;
  std::string_view per = "на";  // the preposition for a slash before it
};

constexpr auto units = std::to_array<Unit>({
    {"%", "процент"},
    {"‰", "промилле"},
    {"п.п.|п. п.", "процентный пункт"},
    {"°|град.", "градус"},
    {"°C|°С|° C|° С|ºC|ºС|℃", "градус Цельсия"},
    {"°F|℉", "градус Фаренгейта"},
    {"нм|nm", "нанометр"},
    {"мкм", "микрометр"},
    {"мм|mm", "миллиметр"},
    {"см|cm", "сантиметр"},
    {"дм", "дециметр"},
    {"м", "метр"},
    {"км|km", "километр"},
    {"мм²|мм2|кв. мм", "квадратный миллиметр"},
    {"см²|см2|кв. см|кв.см", "квадратный сантиметр"},
    {"м²|м2|кв. м|кв.м|кв м", "квадратный метр"},
    {"км²|км2|кв. км|кв.км|кв км", "квадратный километр"},
    {"см³|см3|куб. см|куб.см", "кубический сантиметр"},
    {"м³|м3|куб. м|куб.м", "кубический метр"},
    {"км³|км3|куб. км", "кубический километр"},
    {"га", "гектар"},
    {"мл|ml", "миллилитр"},
    {"л", "литр"},
    {"ч. л.|ч.л.", "чайная ложка"},
    {"ст. л.|ст.л.", "столовая ложка"},
    {"мкг", "микрограмм"},
    {"мг|mg", "миллиграмм"},
    {"г|г.|гр|гр.", "грамм"},
    {"кг|kg", "килограмм"},
    {"ц", "центнер"},
    {"т", "тонна"},
    {"барр.", "баррель", "за"},
    {"нс", "наносекунда", "в"},
    {"мкс", "микросекунда", "в"},
    {"мс|ms", "миллисекунда", "в"},
    {"с|сек|сек.|s", "секунда", "в"},
    {"мин|мин.", "минута", "в"},
    {"ч|ч.|час.|h", "час", "в"},
    {"дн.", "день", "в"},
    {"нед.", "неделя", "в"},
    {"мес|мес.", "месяц", "в"},
    {"км/час", "километр в час"},
    {"м/с²|м/с2", "метр на секунду в квадрате"},
    {"об/мин|об./мин", "оборот в минуту"},
    {"уд/мин|уд./мин", "удар в минуту"},
    {"миль/ч|mph", "миля в час"},
    {"л. с.|л.с.", "лошадиная сила"},
    {"Вт", "ватт"},
    {"кВт", "киловатт"},
    {"МВт", "мегаватт"},
    {"ГВт", "гигаватт"},
    {"кВт·ч|кВт⋅ч|кВт*ч|кВт-ч|кВтч", "киловатт-час"},
    {"мАч|мА·ч|мА⋅ч|mAh", "миллиампер-час"},
    {"В", "вольт"},
    {"кВ", "киловольт"},
    {"А", "ампер"},
    {"мА", "миллиампер"},
    {"Ом", "ом"},
    {"Гц|Hz", "герц"},
    {"кГц|kHz", "килогерц"},
    {"МГц|MHz", "мегагерц"},
    {"ГГц|GHz", "гигагерц"},
    {"дБ|dB", "децибел"},
    {"Дж", "джоуль"},
    {"кДж", "килоджоуль"},
    {"кал", "калория"},
    {"ккал", "килокалория"},
    {"ммоль", "миллимоль"},
    {"Па", "паскаль"},
    {"кПа", "килопаскаль"},
    {"МПа", "мегапаскаль"},
    {"атм|атм.", "атмосфера"},
    {"мм рт. ст.|мм рт.ст.", "миллиметр ртутного столба"},
    {"КБ|Кб|кБ|Кбайт|KB", "килобайт"},
    {"МБ|Мб|Мбайт|MB", "мегабайт"},
    {"ГБ|Гб|гб|Гбайт|GB", "гигабайт"},
    {"ТБ|Тб|Тбайт|TB", "терабайт"},
    {"Кбит|кбит", "килобит"},
    {"Мбит", "мегабит"},
    {"Гбит", "гигабит"},
    {"Мп", "мегапиксель"},
    {"шт|шт.", "штука", "за"},
    {"экз.", "экземпляр", "за"},
    {"чел|чел.", "человек"},
    {"ед.", "единица", "за"},
});

// After a slash, besides the units.
constexpr auto periods_of_rates = std::to_array<Name>({
    {"час", "в час"},
    {"сут|сут.|сутки", "в сутки"},
    {"день", "в день"},
    {"месяц", "в месяц"},
    {"год", "в год"},
});

// These are also words or letters, and are units only where no word follows.
constexpr std::string_view doubtful_units = "с В А р";
constexpr std::string_view year_or_gram = "г г.";

// They make the number before them an ordinal.
struct Era {
  std::string_view written, noun;
  bool plural = false;
};

constexpr std::string_view year = "год", century = "век", day_and_night = "сутки";
constexpr auto eras = std::to_array<Era>({
    {"г|г.", year},
    {"гг|гг.|г.г.|г. г.", year, true},
    {"в.", century},
    {"вв|вв.|в.в.", century, true},
});
constexpr std::string_view after_ancient_year = "до н|н.|нашей|до нашей";
constexpr std::string_view before_bare_year = "в во с со до по к после около от";
constexpr std::string_view before_estimate = "около от до";
// A number after these is an ordinal: "Глава 5".
constexpr std::string_view headings = "глава часть том книга акт";
// Two numbers before a plural of these are ordinals: "в 5–6 классах".
constexpr std::string_view ranked_in_pairs = "класс курс век";
constexpr std::string_view seasons =
    "январь январе январю февраль феврале февралю март марте марту апрель апреле апрелю май мае маю июнь июне июню "
    "июль июле июлю август августе августу сентябрь сентябре сентябрю октябрь октябре октябрю ноябрь ноябре ноябрю "
    "декабрь декабре декабрю зимой весной летом осенью зимы весны лета осени начале начала началу конце конца концу "
    "середине середины квартале";
// "Сегодня 3 мая" names the day.
constexpr std::string_view before_named_day = "сегодня завтра наступило было будет дата";

constexpr auto months = std::to_array<Name>({
    {"января|янв|янв.", "январь"},
    {"февраля|фев|фев.|февр|февр.", "февраль"},
    {"марта|мар|мар.", "март"},
    {"апреля|апр|апр.", "апрель"},
    {"мая", "май"},
    {"июня|июн|июн.", "июнь"},
    {"июля|июл|июл.", "июль"},
    {"августа|авг|авг.", "август"},
    {"сентября|сен|сен.|сент|сент.", "сентябрь"},
    {"октября|окт|окт.", "октябрь"},
    {"ноября|ноя|ноя.|нояб|нояб.", "ноябрь"},
    {"декабря|дек|дек.", "декабрь"},
});

constexpr std::array<std::string_view, 2> halves_of_day = {"am|a.m.", "pm|p.m."};

struct PartOfDay {
  int from;
  std::string_view name;
};
constexpr auto parts_of_day = std::to_array<PartOfDay>({{0, "ночи"}, {4, "утра"}, {12, "дня"}, {17, "вечера"}});
constexpr std::array<std::string_view, 3> clock_units = {"час", "минута", "секунда"};
constexpr std::string_view written_hours = "ч|ч.|час|час.|часа|часов|часам";
constexpr std::string_view before_clock_time = "в до к с со около после";

// What an ending written after a number can stand for, as an ordinal.
struct Ending {
  std::string_view written;
  Forms forms;
};

constexpr Forms masculine_direct = forms(Masculine, {Nominative, Accusative});
constexpr Forms neuter_direct = forms(Neuter, {Nominative, Accusative});
constexpr Forms plural_direct = forms(Plural, {Nominative, Accusative});
constexpr Forms ending_in_ym = not_feminine({Instrumental}) | forms(Plural, {Dative});

constexpr auto endings = std::to_array<Ending>({
    {"-й|й|-ой|ой|-ей|-ьей", masculine_direct | forms(Feminine, {Genitive, Dative, Instrumental, Prepositional})},
    {"-ый|ый|-ий|ий|-тый", masculine_direct},
    {"-го|го|-ого|ого|-его|-ьего", not_feminine({Genitive})},
    {"-му|му|-ому|-ему|-ьему", not_feminine({Dative})},
    {"-м", not_feminine({Prepositional}) | ending_in_ym},
    {"-ом|ом|-ем|-ьем", not_feminine({Prepositional})},
    {"-ым|ым|-им|-ьим", ending_in_ym},
    {"-я|я|-ая|ая|-ья", forms(Feminine, {Nominative})},
    {"-ю|ю|-ую|ую|-ью", forms(Feminine, {Accusative})},
    {"-е|е", neuter_direct | plural_direct},
    {"-ое|ое|-ье", neuter_direct},
    {"-ые|ые|-ьи", plural_direct},
    {"-х|-ых|ых|-ьих", forms(Plural, {Genitive, Prepositional})},
    {"-ми|-ыми", forms(Plural, {Instrumental})},
    {"-ти|ти|-и|-ух|-ёх|-ех|-ум|-мя|-ка|-та|-ста", 0},
});

// The starts of words that a number joins even across a space: "2-х комнатная".
constexpr std::string_view compound_stems =
    "летн лети комнатн этажн дневн часов минутн месячн недельн метров километров литров килограммов тонн местн кратн "
    "процентн тысячн миллионн балльн звёздочн звездочн ядерн дюймов цилиндров ступенчат дверн серийн сильн разов тактн "
    "полосн значн";
constexpr std::string_view units_of_adjectives = "миллиметр сантиметр метр километр грамм килограмм литр",
                           unit_adjective_ending = "овый";
constexpr std::string_view percent_compound = "процент", percent_compound_start = "н", one_and_a_half = "полутора";

constexpr std::string_view price_per = "за";
constexpr std::string_view whole_part = "целая", decimal_comma = "запятая", point = "точка";
constexpr std::string_view range_mark = "—", by = "на", times = "умножить на", ratio = "к";
constexpr std::array<std::string_view, 4> signs = {"", "минус", "плюс", "плюс-минус"};
constexpr std::array<std::string_view, 10> digits = {"ноль", "один",  "два",  "три",    "четыре",
                                                     "пять", "шесть", "семь", "восемь", "девять"};
constexpr std::string_view inside = "в во", from_or_with = "с со", each = "по", between = "между";
// "в 100 г продукта" is inside it.
constexpr std::string_view units_of_substance = "грамм миллилитр литр килограмм";
// After these, "с 5" is a starting point.
constexpr std::string_view after_starting_point = "до по утра вечера ночи дня";
// "в 5 км от реки" is a place, and "в 5 км" a size.
constexpr std::string_view after_distance =
    "от к ко друг севернее южнее западнее восточнее выше ниже ходьбы езды пути над под";

constexpr std::string_view doubtful_romans = "I V X Х XL XXX";
constexpr std::string_view size_marks = "x х";
// They count what has no singular: "двое суток".
constexpr std::array<std::string_view, 3> collectives = {"двое", "трое", "четверо"};
constexpr std::string_view before_version = "версия версии версию версией пункт пункте пункта раздел разделе v";
constexpr std::string_view before_ratio = "масштаб масштабе соотношение соотношении пропорция пропорции";
constexpr std::string_view before_score = "счёт счет счётом счетом";

constexpr auto address_symbols = std::to_array<SymbolName>({
    {'.', "точка"},
    {'@', "собака"},
    {'/', "слэш"},
    {'-', "дефис"},
    {'_', "нижнее подчёркивание"},
    {':', "двоеточие"},
    {'?', "вопросительный знак"},
    {'=', "равно"},
    {'&', "амперсанд"},
    {'#', "решётка"},
    {'+', "плюс"},
    {'%', "процент"},
    {'~', "тильда"},
});

constexpr std::string_view english_function_words =
    "the is are was were have has had you we they it my your this that in at to for with from by";

}  // namespace quaver::normalize::russian::facts
