#pragma once

// How Russian writes measures, dates, abbreviations and symbols. Nouns are in their dictionary form.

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
constexpr std::string_view percent_compound = "процент", percent_compound_start = "н", one_and_a_half = "полутора";

constexpr std::string_view whole_part = "целая", decimal_comma = "запятая", point = "точка";
constexpr std::string_view range_mark = "—", by = "на", times = "умножить на", ratio = "к";
constexpr std::array<std::string_view, 4> signs = {"", "минус", "плюс", "плюс-минус"};
constexpr std::array<std::string_view, 10> digits = {"ноль", "один",  "два",  "три",    "четыре",
                                                     "пять", "шесть", "семь", "восемь", "девять"};
constexpr std::string_view inside = "в во", inside_or_on = "в во на о", from_or_with = "с со", each = "по";
// After these, "с 5" is a starting point.
constexpr std::string_view after_starting_point = "до по утра вечера ночи дня";
// "в 5 км от реки" is a place, and "в 5 км" a size.
constexpr std::string_view after_distance =
    "от к ко друг севернее южнее западнее восточнее выше ниже ходьбы езды пути над под";

constexpr std::string_view doubtful_romans = "I V X Х XL XXX";
constexpr std::string_view size_marks = "x х", operators_of_words = "+ = &", comparisons = "< > ≤ ≥ <= >=";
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

enum class Use {
  Anywhere,      // said as it is
  BeforeNumber,  // said as it is
  BeforeWord,    // touching it
  Operator,      // between numbers or letters
  Label,         // a noun before a number
  Title,         // a noun before a name
  Place,         // a noun before a name, or after an adjective
  Honour,        // between an institution and a name
  Counted,       // a noun after a word of quantity
};

struct Abbreviation {
  std::string_view written, spoken;
  Use use = Use::Anywhere;
};

// Where two rows have one written form, the first that fits applies.
constexpr auto abbreviations = std::to_array<Abbreviation>({
    {"т.е.|т. е.", "то есть"},
    {"т.к.|т. к.", "так как"},
    {"т.д.|т. д.|т.д|т. д", "так далее"},
    {"т.п.|т. п.|т.п|т. п", "тому подобное"},
    {"т.ч.|т. ч.", "том числе"},
    {"т.о.|т. о.", "таким образом"},
    {"др.", "другие"},
    {"напр.", "например"},
    {"см.", "смотри"},
    {"н.э.|н. э.", "нашей эры"},
    {"б/у", "бэ у"},
    {"и.о.|и. о.", "исполняющий обязанности"},
    {"г.р.|г. р.", "года рождения"},
    {"г-н", "господин"},
    {"г-на", "господина"},
    {"г-ну", "господину"},
    {"г-ном", "господином"},
    {"г-не", "господине"},
    {"г-жа", "госпожа"},
    {"г-жи", "госпожи"},
    {"г-же", "госпоже"},
    {"г-жу", "госпожу"},
    {"г-жой", "госпожой"},
    {"д-р", "доктор"},
    {"д-ра", "доктора"},
    {"кол-во", "количество"},
    {"изд-во", "издательство"},
    {"р-н", "район"},
    {"р-на", "района"},
    {"р-не", "районе"},
    {"пр-т", "проспект"},
    {"пр-те", "проспекте"},
    {"б-р", "бульвар"},
    {"о-в", "остров"},
    {"о-ва", "острова"},
    {"о-ве", "острове"},
    {"пн.", "понедельник"},
    {"вт.", "вторник"},
    {"чт.", "четверг"},
    {"пт.", "пятница"},
    {"вс.", "воскресенье"},
    {"№", "номер"},
    {"№№", "номера"},
    {"²", "в квадрате"},
    {"³", "в кубе"},
    {"∞", "бесконечность"},
    {"≈", "примерно"},
    {"±", "плюс-минус"},
    {"©", "копирайт"},
    {"α", "альфа"},
    {"β", "бета"},
    {"γ", "гамма"},
    {"δ", "дельта"},
    {"π", "пи"},
    {"λ", "лямбда"},
    {"σ", "сигма"},
    {"ω", "омега"},
    {"~", "примерно", Use::BeforeNumber},
    {"#", "номер", Use::BeforeNumber},
    {"тел.", "телефон", Use::BeforeNumber},
    {"ок.", "около", Use::BeforeNumber},
    {"√", "корень из", Use::BeforeNumber},
    {"#", "хештег", Use::BeforeWord},
    {"@", "собака", Use::BeforeWord},
    {"&", "и", Use::Operator},
    {"+", "плюс", Use::Operator},
    {"−", "минус", Use::Operator},
    {"=", "равно", Use::Operator},
    {"≠", "не равно", Use::Operator},
    {"×|*|·", times, Use::Operator},
    {"÷", "разделить на", Use::Operator},
    {"<", "меньше", Use::Operator},
    {">", "больше", Use::Operator},
    {"≤|<=", "меньше или равно", Use::Operator},
    {"≥|>=", "больше или равно", Use::Operator},
    {"^", "в степени", Use::Operator},
    {"§", "параграф", Use::Label},
    {"стр.|с.", "страница", Use::Label},
    {"рис.", "рисунок", Use::Label},
    {"табл.", "таблица", Use::Label},
    {"гл.", "глава", Use::Label},
    {"ст.", "статья", Use::Label},
    {"п.", "пункт", Use::Label},
    {"пп.|подп.", "подпункт", Use::Label},
    {"ч.", "часть", Use::Label},
    {"т.", "том", Use::Label},
    {"д.", "дом", Use::Label},
    {"кв.", "квартира", Use::Label},
    {"корп.", "корпус", Use::Label},
    {"оф.", "офис", Use::Label},
    {"каб.", "кабинет", Use::Label},
    {"эт.", "этаж", Use::Label},
    {"ауд.", "аудитория", Use::Label},
    {"проф.", "профессор", Use::Title},
    {"акад.", "академик", Use::Title},
    {"доц.", "доцент", Use::Title},
    {"тов.", "товарищ", Use::Title},
    {"г.|гор.", "город", Use::Title},
    {"с.", "село", Use::Title},
    {"дер.|д.", "деревня", Use::Title},
    {"пос.", "посёлок", Use::Title},
    {"р.", "река", Use::Title},
    {"оз.", "озеро", Use::Title},
    {"ст.", "станция", Use::Title},
    {"ул.", "улица", Use::Place},
    {"пер.", "переулок", Use::Place},
    {"просп.", "проспект", Use::Place},
    {"пл.", "площадь", Use::Place},
    {"обл.", "область", Use::Place},
    {"мкр.|мкр", "микрорайон", Use::Place},
    {"им.", "имени", Use::Honour},
    {"тыс.", "тысяча", Use::Counted},
    {"млн|млн.", "миллион", Use::Counted},
    {"млрд|млрд.", "миллиард", Use::Counted},
    {"руб.|₽", "рубль", Use::Counted},
    {"долл.|$", "доллар", Use::Counted},
    {"€", "евро", Use::Counted},
    {"%", "процент", Use::Counted},
    {"°", "градус", Use::Counted},
    {"км", "километр", Use::Counted},
    {"кг", "килограмм", Use::Counted},
    {"м²", "квадратный метр", Use::Counted},
    {"км²", "квадратный километр", Use::Counted},
    {"м³", "кубический метр", Use::Counted},
});

constexpr std::string_view english_function_words =
    "the is are was were have has had you we they it my your this that in at to for with from by";

constexpr std::string_view words_of_quantity =
    "несколько нескольких сколько много десятки десятков сотни сотен тысячи тысяч миллионы миллионов млн млрд тыс пару";

}  // namespace quaver::normalize::russian::facts
