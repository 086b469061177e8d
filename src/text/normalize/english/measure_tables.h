#pragma once

// Scales, currencies and units.

#include <array>
#include <string_view>

#include "text/normalize/english/tables.h"

namespace quaver::normalize::english {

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
    {"mm³|mm3", {"cubic millimeter", "cubic millimeters"}},
    {"km³|km3", {"cubic kilometer", "cubic kilometers"}},
    {"in³|cu in", {"cubic inch", "cubic inches"}},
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

}  // namespace quaver::normalize::english
