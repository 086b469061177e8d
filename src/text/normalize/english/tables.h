#pragma once

// What the rules know about English. Forms are parted by bars, as Lexicon reads them.

#include <array>
#include <string_view>

#include "text/normalize/words.h"

namespace quaver::normalize::english {

struct Name {
  std::string_view written;
  std::string_view spoken;
};

constexpr std::array<std::string_view, 10> digit_names = {"zero", "one", "two",   "three", "four",
                                                          "five", "six", "seven", "eight", "nine"};
constexpr std::array<std::string_view, 12> powers_of_thousand = {
    "",           "thousand",   "million",   "billion",   "trillion", "quadrillion", "quintillion",
    "sextillion", "septillion", "octillion", "nonillion", "decillion"};
constexpr std::array<std::string_view, 4> sign_names = {"", "minus", "plus", "plus or minus"};

// Small "may", "march" and "mar" are verbs.
constexpr auto months = std::to_array<Name>({
    {"January|january|JANUARY|Jan|Jan.|jan|jan.|JAN|JAN.", "January"},
    {"February|february|FEBRUARY|Feb|Feb.|feb|feb.|FEB|FEB.", "February"},
    {"March|MARCH|Mar|Mar.|MAR|MAR.", "March"},
    {"April|april|APRIL|Apr|Apr.|apr|apr.", "April"},
    {"May|MAY", "May"},
    {"June|june|JUNE|Jun|Jun.|jun|jun.|JUN|JUN.", "June"},
    {"July|july|JULY|Jul|Jul.|jul|jul.|JUL|JUL.", "July"},
    {"August|august|AUGUST|Aug|Aug.|aug|aug.|AUG|AUG.", "August"},
    {"September|september|SEPTEMBER|Sep|Sep.|sep|sep.|SEP|SEP.|Sept|Sept.|sept|sept.|SEPT|SEPT.", "September"},
    {"October|october|OCTOBER|Oct|Oct.|oct|oct.|OCT|OCT.", "October"},
    {"November|november|NOVEMBER|Nov|Nov.|nov|nov.|NOV|NOV.", "November"},
    {"December|december|DECEMBER|Dec|Dec.|dec|dec.|DEC|DEC.", "December"},
});

constexpr std::array<std::string_view, 2> endings = {"st|nd|rd|th|ST|ND|RD|TH", "s|'s|’s"};
constexpr std::size_t ordinal_ending = 0;

constexpr auto periods = std::to_array<Name>({
    {"am|AM|a.m.|a.m|A.M.|A.M|a. m.", "AM"},
    {"pm|PM|p.m.|p.m|P.M.|P.M|p. m.", "PM"},
});

// A single letter is a scale only in money: "4K" and "7B" are names.
constexpr auto scales = std::to_array<Name>({
    {"hundred", "hundred"},
    {"thousand|Thousand|k|K", "thousand"},
    {"million|Million|mln|mn|m|M|MM", "million"},
    {"billion|Billion|bln|bn|b|B", "billion"},
    {"trillion|Trillion|trn|tn|T", "trillion"},
    {"lakh", "lakh"},
    {"crore", "crore"},
});

struct Noun {
  std::string_view one;
  std::string_view many;
};

struct Currency {
  std::string_view written;
  Noun name;
  Noun hundredth;
};

constexpr Noun cents = {"cent", "cents"};
constexpr auto currencies = std::to_array<Currency>({
    {"$|＄", {"dollar", "dollars"}, cents},
    {"US$|USD|USD$", {"US dollar", "US dollars"}, cents},
    {"C$|CA$|CAD", {"Canadian dollar", "Canadian dollars"}, cents},
    {"A$|AU$|AUD", {"Australian dollar", "Australian dollars"}, cents},
    {"NZ$|NZD", {"New Zealand dollar", "New Zealand dollars"}, cents},
    {"HK$|HKD", {"Hong Kong dollar", "Hong Kong dollars"}, cents},
    {"S$|SGD", {"Singapore dollar", "Singapore dollars"}, cents},
    {"MX$|MXN", {"Mexican peso", "Mexican pesos"}, {"centavo", "centavos"}},
    {"R$|BRL", {"real", "reais"}, {"centavo", "centavos"}},
    {"€|EUR", {"euro", "euros"}, cents},
    {"£|GBP", {"pound", "pounds"}, {"penny", "pence"}},
    {"¥|￥|JPY", {"yen", "yen"}},
    {"CN¥|CNY|RMB", {"yuan", "yuan"}},
    {"₩|KRW", {"won", "won"}},
    {"₽|RUB", {"ruble", "rubles"}, {"kopeck", "kopecks"}},
    {"₹|INR|Rs", {"rupee", "rupees"}, {"paisa", "paise"}},
    {"CHF", {"Swiss franc", "Swiss francs"}, {"centime", "centimes"}},
    {"₴|UAH", {"hryvnia", "hryvnias"}},
    {"₺", {"lira", "lira"}},
    {"₪", {"shekel", "shekels"}},
    {"₿|BTC", {"bitcoin", "bitcoins"}},
});

// Where a unit's form can be nothing else: "5m" may be millions or minutes, and "5 in" is seldom inches.
enum class Sure { Anywhere, Touching, Apart, AfterSlash };

struct Unit {
  std::string_view written;
  Noun name;
  Sure sure = Sure::Anywhere;
};

constexpr auto units = std::to_array<Unit>({
    {"%|％|pct", {"percent", "percent"}},
    {"‰", {"per mille", "per mille"}},
    {"¢", cents},
    {"°|º", {"degree", "degrees"}},
    {"°C|ºC|° C|℃", {"degree Celsius", "degrees Celsius"}},
    {"°F|ºF|° F|℉", {"degree Fahrenheit", "degrees Fahrenheit"}},
    {"nm", {"nanometer", "nanometers"}},
    {"µm|μm", {"micrometer", "micrometers"}},
    {"mm", {"millimeter", "millimeters"}},
    {"cm", {"centimeter", "centimeters"}},
    {"m", {"meter", "meters"}, Sure::Apart},
    {"km|Km|KM|kms", {"kilometer", "kilometers"}},
    {"in", {"inch", "inches"}, Sure::Touching},
    {"ft|ft.", {"foot", "feet"}},
    {"yd|yd.|yds|yds.", {"yard", "yards"}},
    {"mi|mi.", {"mile", "miles"}},
    {"mm²|mm2", {"square millimeter", "square millimeters"}},
    {"cm²|cm2", {"square centimeter", "square centimeters"}},
    {"m²|m2|sq m|sq. m|sqm", {"square meter", "square meters"}},
    {"km²|km2|sq km|sq. km", {"square kilometer", "square kilometers"}},
    {"in²|sq in|sq. in.", {"square inch", "square inches"}},
    {"ft²|sq ft|sq. ft|sq. ft.|sqft", {"square foot", "square feet"}},
    {"mi²|sq mi|sq. mi.", {"square mile", "square miles"}},
    {"ha", {"hectare", "hectares"}},
    {"cm³|cm3", {"cubic centimeter", "cubic centimeters"}},
    {"m³|m3", {"cubic meter", "cubic meters"}},
    {"ft³|cu ft|cu. ft.", {"cubic foot", "cubic feet"}},
    {"ml|mL", {"milliliter", "milliliters"}},
    {"dl|dL", {"deciliter", "deciliters"}},
    {"l|L", {"liter", "liters"}},
    {"gal|gal.", {"gallon", "gallons"}},
    {"qt|qt.", {"quart", "quarts"}},
    {"fl oz|fl. oz.|fl. oz", {"fluid ounce", "fluid ounces"}},
    {"tsp|tsp.", {"teaspoon", "teaspoons"}},
    {"tbsp|tbsp.|Tbsp|Tbsp.", {"tablespoon", "tablespoons"}},
    {"µg|μg|mcg", {"microgram", "micrograms"}},
    {"mg", {"milligram", "milligrams"}},
    {"g", {"gram", "grams"}},
    {"kg|Kg|KG|kgs", {"kilogram", "kilograms"}},
    {"oz|oz.", {"ounce", "ounces"}},
    {"lb|lb.|lbs|lbs.", {"pound", "pounds"}},
    {"ns", {"nanosecond", "nanoseconds"}},
    {"µs|μs", {"microsecond", "microseconds"}},
    {"ms", {"millisecond", "milliseconds"}},
    {"s|sec|sec.|secs", {"second", "seconds"}},
    {"s²|s2", {"second squared", "seconds squared"}, Sure::AfterSlash},
    {"min|min.|mins", {"minute", "minutes"}},
    {"h|hr|hr.|hrs|hrs.", {"hour", "hours"}},
    {"d", {"day", "days"}, Sure::AfterSlash},
    {"wk|wks", {"week", "weeks"}},
    {"mo|mos", {"month", "months"}},
    {"yr|yr.|yrs|yrs.", {"year", "years"}},
    {"mph|MPH|m.p.h.", {"mile per hour", "miles per hour"}},
    {"kph|kmh", {"kilometer per hour", "kilometers per hour"}},
    {"mpg", {"mile per gallon", "miles per gallon"}},
    {"rpm|RPM", {"revolution per minute", "revolutions per minute"}},
    {"bpm|BPM", {"beat per minute", "beats per minute"}},
    {"fps|FPS", {"frame per second", "frames per second"}},
    {"ppm", {"part per million", "parts per million"}},
    {"Hz", {"hertz", "hertz"}},
    {"kHz|KHz", {"kilohertz", "kilohertz"}},
    {"MHz|Mhz", {"megahertz", "megahertz"}},
    {"GHz|Ghz", {"gigahertz", "gigahertz"}},
    {"dB", {"decibel", "decibels"}},
    {"mV", {"millivolt", "millivolts"}},
    {"V", {"volt", "volts"}},
    {"kV", {"kilovolt", "kilovolts"}},
    {"mA", {"milliamp", "milliamps"}},
    {"mAh", {"milliamp hour", "milliamp hours"}},
    {"Ω|Ω", {"ohm", "ohms"}},
    {"mW", {"milliwatt", "milliwatts"}},
    {"W", {"watt", "watts"}},
    {"kW", {"kilowatt", "kilowatts"}},
    {"MW", {"megawatt", "megawatts"}},
    {"GW", {"gigawatt", "gigawatts"}},
    {"Wh", {"watt hour", "watt hours"}},
    {"kWh", {"kilowatt hour", "kilowatt hours"}},
    {"MWh", {"megawatt hour", "megawatt hours"}},
    {"hp", {"horsepower", "horsepower"}},
    {"kJ", {"kilojoule", "kilojoules"}},
    {"cal", {"calorie", "calories"}},
    {"kcal", {"kilocalorie", "kilocalories"}},
    {"Pa", {"pascal", "pascals"}},
    {"hPa", {"hectopascal", "hectopascals"}},
    {"kPa", {"kilopascal", "kilopascals"}},
    {"MPa", {"megapascal", "megapascals"}},
    {"mmHg", {"millimeter of mercury", "millimeters of mercury"}},
    {"mol", {"mole", "moles"}},
    {"mmol", {"millimole", "millimoles"}},
    {"px", {"pixel", "pixels"}},
    {"kB|KB|kb", {"kilobyte", "kilobytes"}},
    {"MB|mb", {"megabyte", "megabytes"}},
    {"GB|gb", {"gigabyte", "gigabytes"}},
    {"TB|tb", {"terabyte", "terabytes"}},
    {"PB", {"petabyte", "petabytes"}},
    {"KiB", {"kibibyte", "kibibytes"}},
    {"MiB", {"mebibyte", "mebibytes"}},
    {"GiB", {"gibibyte", "gibibytes"}},
    {"Mbit", {"megabit", "megabits"}},
    {"Gbit", {"gigabit", "gigabits"}},
    {"kbps|Kbps", {"kilobit per second", "kilobits per second"}},
    {"Mbps|mbps", {"megabit per second", "megabits per second"}},
    {"Gbps|gbps", {"gigabit per second", "gigabits per second"}},
});

// Where an abbreviation or a symbol is read.
enum class Where {
  Anywhere,
  BeforeNumber,
  BeforeName,
  AfterName,
  BetweenOperands,  // "x + 1", but not "<p>" or "a+b@c"
  BetweenNumbers,
  AfterOperand,
  Weekday,  // in a span of days, or before a date or a time
  Slash,
  Cross,
};

struct Abbreviation {
  std::string_view written;
  std::string_view spoken;
  Where where = Where::Anywhere;
  std::string_view after_name;  // its other reading: "Elm St."
};

constexpr auto terms = std::to_array<Abbreviation>({
    {"Mr.|Mr|mr.|MR.", "Mister", Where::BeforeName},
    {"Mrs.|Mrs|mrs.|MRS.", "Missus", Where::BeforeName},
    {"Dr.|Dr|dr.|DR.", "Doctor", Where::BeforeName, "Drive"},
    {"St.|St", "Saint", Where::BeforeName, "Street"},
    {"Mt.|Mt", "Mount", Where::BeforeName},
    {"Ft.", "Fort", Where::BeforeName},
    {"Prof.|Prof|prof.", "Professor", Where::BeforeName},
    {"Rev.", "Reverend", Where::BeforeName},
    {"Fr.", "Father", Where::BeforeName},
    {"Gen.", "General", Where::BeforeName},
    {"Col.", "Colonel", Where::BeforeName},
    {"Adm.", "Admiral", Where::BeforeName},
    {"Sen.", "Senator", Where::BeforeName},
    {"Rep.", "Representative", Where::BeforeName},
    {"Hon.", "Honorable"},
    {"Maj.", "Major"},
    {"Capt.|Capt", "Captain"},
    {"Cmdr.", "Commander"},
    {"Lt.", "Lieutenant"},
    {"Sgt.|Sgt", "Sergeant"},
    {"Cpl.", "Corporal"},
    {"Gov.", "Governor", Where::BeforeName},
    {"Pres.", "President", Where::BeforeName},
    {"Jr.|Jr", "Junior"},
    {"Sr.|Sr", "Senior", Where::AfterName},
    {"Esq.", "Esquire"},
    {"Ave.|Ave", "Avenue", Where::AfterName},
    {"Blvd.|Blvd", "Boulevard"},
    {"Rd.|Rd", "Road", Where::AfterName},
    {"Ln.|Ln", "Lane", Where::AfterName},
    {"Ct.|Ct", "Court", Where::AfterName},
    {"Hwy.|Hwy|hwy", "Highway"},
    {"Pkwy.|Pkwy", "Parkway"},
    {"Inc.", "Incorporated"},
    {"Ltd.|Ltd", "Limited"},
    {"Corp.", "Corporation"},
    {"Bros.", "Brothers"},
    {"Univ.", "University"},
    {"Dept.|dept.", "department"},
    {"Govt.|govt.|govt", "government"},
    {"etc.|etc|Etc.|&c.", "et cetera"},
    {"e.g.|e.g|E.g.|e. g.", "for example"},
    {"i.e.|i.e|I.e.|i. e.", "that is"},
    {"vs.|vs|Vs.", "versus"},
    {"cf.|Cf.", "compare"},
    {"viz.", "namely"},
    {"a.k.a.", "also known as"},
    {"approx.|approx|Approx.", "approximately"},
    {"incl.", "including"},
    {"excl.", "excluding"},
    {"esp.", "especially"},
    {"misc.|Misc.", "miscellaneous"},
    {"w/o", "without"},
    {"No.|no.|Nr.|#|№", "number", Where::BeforeNumber},
    {"Nos.|nos.", "numbers", Where::BeforeNumber},
    {"p.", "page", Where::BeforeNumber},
    {"pp.", "pages", Where::BeforeNumber},
    {"Vol.|vol.", "volume", Where::BeforeNumber},
    {"Ch.|ch.|Chap.", "chapter", Where::BeforeNumber},
    {"Fig.|fig.", "figure", Where::BeforeNumber},
    {"Eq.|eq.", "equation", Where::BeforeNumber},
    {"Sec.|§", "section", Where::BeforeNumber},
    {"§§", "sections", Where::BeforeNumber},
    {"Art.", "article", Where::BeforeNumber},
    {"para.|¶", "paragraph", Where::BeforeNumber},
    {"Apt.|Apt|apt.", "apartment", Where::BeforeNumber},
    {"Ste.", "suite", Where::BeforeNumber},
    {"Tel.|tel.", "telephone"},
    {"Ext.|ext.|ext", "extension", Where::BeforeNumber},
    {"ca.", "circa", Where::BeforeNumber},
    {"Mon.|Mon", "Monday", Where::Weekday},
    {"Tue.|Tue|Tues.|Tues", "Tuesday", Where::Weekday},
    {"Wed.|Wed", "Wednesday", Where::Weekday},
    {"Thu.|Thu|Thur.|Thur|Thurs.|Thurs", "Thursday", Where::Weekday},
    {"Fri.|Fri", "Friday", Where::Weekday},
    {"Sat.|Sat", "Saturday", Where::Weekday},
    {"Sun.|Sun", "Sunday", Where::Weekday},
    {"'20s|’20s", "twenties"},
    {"'30s|’30s", "thirties"},
    {"'40s|’40s", "forties"},
    {"'50s|’50s", "fifties"},
    {"'60s|’60s", "sixties"},
    {"'70s|’70s", "seventies"},
    {"'80s|’80s", "eighties"},
    {"'90s|’90s", "nineties"},
    {"C++", "C plus plus"},
    {"C#", "C sharp"},
    {"F#", "F sharp"},
    {"&", "and"},
    {"++", "plus plus", Where::AfterOperand},
    {"@", "at"},
    {"%", "percent"},
    {"°C|℃", "degrees Celsius"},
    {"°F|℉", "degrees Fahrenheit"},
    {"©", "copyright"},
    {"±|+/-", "plus or minus"},
    {"×", "times"},
    {"÷", "divided by"},
    {"≈", "approximately"},
    {"≠", "is not equal to"},
    {"≤", "less than or equal to"},
    {"≥", "greater than or equal to"},
    {"√", "the square root of"},
    {"∞", "infinity"},
    {"~", "about", Where::BeforeNumber},
    {"<=", "less than or equal to", Where::BeforeNumber},
    {">=", "greater than or equal to", Where::BeforeNumber},
    {"<", "less than", Where::BeforeNumber},
    {">", "greater than", Where::BeforeNumber},
    {"+", "plus", Where::AfterOperand},
    {"²", "squared", Where::AfterOperand},
    {"³", "cubed", Where::AfterOperand},
    {"=|==", "equals", Where::BetweenOperands},
    {"!=", "is not equal to", Where::BetweenOperands},
    {"−", "minus", Where::BetweenOperands},
    {"^", "to the power of", Where::BetweenOperands},
    {"*", "times", Where::BetweenNumbers},
    {"/", "per", Where::Slash},
    {"x", "by", Where::Cross},
});

constexpr auto address_symbols = std::to_array<SymbolName>({
    {'.', "dot"},
    {'@', "at"},
    {'/', "slash"},
    {':', "colon"},
    {'-', "dash"},
    {'_', "underscore"},
    {'+', "plus"},
    {'&', "ampersand"},
    {'%', "percent"},
    {'?', "question mark"},
    {'#', "hash"},
    {'=', "equals"},
    {'~', "tilde"},
});

constexpr auto fraction_idioms = std::to_array<Name>({
    {"24/7", "twenty-four seven"},
    {"9/11", "nine eleven"},
    {"50/50", "fifty-fifty"},
    {"20/20", "twenty-twenty"},
});

// Words that tell how a neighbour is read, in any case.

inline constexpr std::string_view before_years = "in|since|until|till|year|circa|during|ad";
inline constexpr std::string_view before_decades =
    "the|his|her|their|my|your|our|early|mid|late|low|high|upper|lower|and|or|to|of";
inline constexpr std::string_view before_seconds = "for|after|every|within|took|takes|wait|waited|lasts|lasted|timeout";
inline constexpr std::string_view before_dates = "on|due|until|till|since|dated|born";
inline constexpr std::string_view before_codes =
    "code|pin|zip|id|otp|passcode|password|account|serial|tracking|confirmation|reference|ending|call|dial|phone|tel|"
    "telephone|fax|ext|extension|isbn";
// These may stand between one of those and its digits.
inline constexpr std::string_view code_links = "is|was|number|no|in|with|at|on|us|me|:|#|.";
inline constexpr std::string_view near_ratios = "ratio|ratios|scale|odds|aspect|dilution";
inline constexpr std::string_view irregular_plurals =
    "people|men|women|children|feet|teeth|mice|sheep|fish|staff|more|other";
inline constexpr std::string_view not_plurals =
    "is|was|has|as|its|his|this|does|us|plus|versus|vs|thus|onwards|perhaps|always";
// "a $5 bill" is one bill, but these start no noun.
inline constexpr std::string_view not_nouns = "and|or|to|of|for|in|on|at|per|a|an|the|is|was|each";
inline constexpr std::string_view streets =
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|way|parkway|pkwy|highway|hwy";
inline constexpr std::string_view before_streets = "on|at|along|down|up|off|onto|near|via|of|across";
inline constexpr std::string_view eras = "BC|B.C|BCE|AD|A.D|CE|C.E";
inline constexpr std::string_view before_numerals =
    "chapter|part|act|scene|book|volume|vol|section|article|appendix|title|canto|psalm|war|phase|stage|type|class|"
    "grade|level|tier|episode|season|series|bowl|table|figure|plate|schedule|division|vatican|apollo";
inline constexpr std::string_view rulers =
    "alexander|alfonso|benedict|boniface|catherine|charles|clement|constantine|edward|elizabeth|felipe|ferdinand|"
    "francis|frederick|george|gregory|gustav|henry|innocent|ivan|james|john|leo|leopold|louis|mary|mehmed|napoleon|"
    "nicholas|otto|paul|peter|philip|pius|rameses|ramesses|richard|urban|wilhelm|william";
// The pronoun "I" is not followed by these.
inline constexpr std::string_view after_numeral_one = "of|is|has|in|begins|ends|covers|describes";

}  // namespace quaver::normalize::english
