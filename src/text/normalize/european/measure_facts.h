#pragma once

// Each row has its names in German, French, Spanish, Italian and Portuguese. A name is "singular|plural", or has in
// brackets what only the plural has. It is masculine unless "f:" or "n:" comes first.

#include <array>
#include <string_view>

namespace quaver::normalize::european {

using Names = std::array<std::string_view, 5>;

struct Measure {
  std::string_view written;
  Names names;
};

constexpr std::size_t thousand_row = 0;
constexpr auto scales = std::to_array<Measure>({
    {"Tsd.|Tsd|mil|mila|k", {"tausend", "mille", "mil", "mila", "mil"}},
    {"Mio.|Mio|Million|Millionen|millions|millón|millones|milione|milioni|mln|milhão|milhões|M",
     {"f:Million(en)", "million(s)", "millón|millones", "milione|milioni", "milhão|milhões"}},
    {"Mrd.|Mrd|Milliarde|Milliarden|milliard|milliards|Md|Mds|mil millones|millardo|millardos|miliardo|miliardi|mld|"
     "bilhão|bilhões|mil milhões|bn",
     {"f:Milliarde(n)", "milliard(s)", "millardo(s)", "miliardo|miliardi", "bilhão|bilhões"}},
    {"Billion|Billionen|billions|billón|billones|bilione|bilioni|bilião|biliões|trilhão|trilhões|trillón|trillones",
     {"f:Billion(en)", "billion(s)", "billón|billones", "bilione|bilioni", "trilhão|trilhões"}},
});

struct Currency {
  std::string_view written;
  Names names;
  Names hundredth;  // without one, an amount is read as a decimal
};

constexpr Names cents = {"Cent", "centime(s)", "céntimo(s)", "centesimo|centesimi", "centavo(s)"};
constexpr Names centavos = {"Cent", "cent(s)", "centavo(s)", "centesimo|centesimi", "centavo(s)"};

constexpr auto currencies = std::to_array<Currency>({
    {"€|EUR|eur|,- €|,-€|,– €", {"Euro", "euro(s)", "euro(s)", "euro", "euro(s)"}, cents},
    {"$", {"Dollar", "dollar(s)", "dólar(es)", "dollaro|dollari", "dólar(es)"}, centavos},
    {"US$|us$|USD|usd",
     {"US-Dollar", "dollar(s) américain(s)", "dólar(es) estadounidense(s)", "dollaro americano|dollari americani",
      "dólar(es) americano(s)"},
     centavos},
    {"CAD|cad|CA$|C$",
     {"Kanada-Dollar", "dollar(s) canadien(s)", "dólar(es) canadiense(s)", "dollaro canadese|dollari canadesi",
      "dólar(es) canadense(s)"},
     centavos},
    {"AUD|aud|A$",
     {"Australien-Dollar", "dollar(s) australien(s)", "dólar(es) australiano(s)",
      "dollaro australiano|dollari australiani", "dólar(es) australiano(s)"},
     centavos},
    {"HKD|hkd|HK$",
     {"Hongkong-Dollar", "dollar(s) de Hong Kong", "dólar(es) de Hong Kong",
      "dollaro di Hong Kong|dollari di Hong Kong", "dólar(es) de Hong Kong"},
     centavos},
    {"£|GBP|gbp",
     {"n:Pfund", "f:livre(s) sterling", "f:libra(s)", "f:sterlina|sterline", "f:libra(s)"},
     {"Penny|Pence", "penny|pence", "penique(s)", "penny|pence", "pêni|pence"}},
    {"CHF|chf",
     {"Franken", "franc(s) suisse(s)", "franco(s) suizo(s)", "franco svizzero|franchi svizzeri", "franco(s) suíço(s)"},
     {"Rappen", "centime(s)", "céntimo(s)", "centesimo|centesimi", "centavo(s)"}},
    {"R$|BRL|brl", {"Real", "réal|réaux", "real(es) brasileño(s)", "real", "real|reais"}, centavos},
    {"¥|JPY|jpy", {"Yen", "yen(s)", "yen(es)", "yen", "iene(s)"}},
    {"CNY|cny|RMB", {"Yuan", "yuan(s)", "yuan(es)", "yuan", "yuan(s)"}},
    {"₩|KRW|krw", {"Won", "won(s)", "won(es)", "won", "won(s)"}},
    {"₽|RUB", {"Rubel", "rouble(s)", "rublo(s)", "rublo|rubli", "rublo(s)"}},
    {"₹|INR|inr|Rs|rs", {"f:Rupie(n)", "f:roupie(s)", "f:rupia(s)", "f:rupia|rupie", "f:rupia(s)"}},
    {"kr", {"f:Krone(n)", "f:couronne(s)", "f:corona(s)", "f:corona|corone", "f:coroa(s)"}},
    {"₱", {"Peso(s)", "peso(s)", "peso(s)", "peso(s)", "peso(s)"}, centavos},
    // A currency with no name in a language stays as it is written.
    {"MXN|mxn|MX$|Mex$|mex$", {"", "", "peso(s) mexicano(s)"}, centavos},
    {"ARS|ars|AR$", {"", "", "peso(s) argentino(s)"}, centavos},
    {"CLP|clp", {"", "", "peso(s) chileno(s)"}, centavos},
    {"COL$", {"", "", "peso(s) colombiano(s)"}, centavos},
    {"UYU|uyu", {"", "", "peso(s) uruguayo(s)"}, centavos},
    {"DOP|dop|RD$", {"", "", "peso(s) dominicano(s)"}, centavos},
    {"BOB", {"", "", "boliviano(s)"}, centavos},
    {"PAB|pab", {"", "", "balboa(s)"}},
    {"₧|ptas.", {"", "", "f:peseta(s)"}, cents},
    {"PEN|S/", {"", "", "sol(es)"}, cents},
    {"GTQ|gtq", {"", "", "quetzal(es)"}, centavos},
    {"HNL|hnl", {"", "", "lempira(s)"}, centavos},
    {"NIO|nio", {"", "", "córdoba(s)"}, centavos},
    {"CRC|crc|₡", {"", "", "colón|colones"}, cents},
    {"PYG|pyg|₲", {"", "", "guaraní(es)"}},
});

constexpr std::size_t hour_row = 0, minute_row = 1, second_row = 2, degree_row = 3, percent_row = 4;
constexpr auto units = std::to_array<Measure>({
    {"h|Std.|hs|hrs", {"f:Stunde(n)", "f:heure(s)", "f:hora(s)", "f:ora|ore", "f:hora(s)"}},
    {"min|Min.", {"f:Minute(n)", "f:minute(s)", "minuto(s)", "minuto|minuti", "minuto(s)"}},
    {"s|Sek.", {"f:Sekunde(n)", "f:seconde(s)", "segundo(s)", "secondo|secondi", "segundo(s)"}},
    {"°", {"n:Grad", "degré(s)", "grado(s)", "grado|gradi", "grau(s)"}},
    {"%", {"n:Prozent", "pour cent", "por ciento", "per cento", "por cento"}},
    {"°C|° C|ºC|℃",
     {"n:Grad Celsius", "degré(s) Celsius", "grado(s) Celsius", "grado Celsius|gradi Celsius", "grau(s) Celsius"}},
    {"°F|° F|ºF|℉",
     {"n:Grad Fahrenheit", "degré(s) Fahrenheit", "grado(s) Fahrenheit", "grado Fahrenheit|gradi Fahrenheit",
      "grau(s) Fahrenheit"}},
    {"ms",
     {"f:Millisekunde(n)", "f:milliseconde(s)", "milisegundo(s)", "millisecondo|millisecondi", "milissegundo(s)"}},
    {"mm", {"Millimeter", "millimètre(s)", "milímetro(s)", "millimetro|millimetri", "milímetro(s)"}},
    {"cm", {"Zentimeter", "centimètre(s)", "centímetro(s)", "centimetro|centimetri", "centímetro(s)"}},
    {"m", {"Meter", "mètre(s)", "metro(s)", "metro|metri", "metro(s)"}},
    {"km", {"Kilometer", "kilomètre(s)", "kilómetro(s)", "chilometro|chilometri", "quilômetro(s)"}},
    {"km/h|kph",
     {"Kilometer pro Stunde", "kilomètre(s) par heure", "kilómetro(s) por hora",
      "chilometro all'ora|chilometri all'ora", "quilômetro(s) por hora"}},
    {"m²|m2",
     {"Quadratmeter", "mètre(s) carré(s)", "metro(s) cuadrado(s)", "metro quadrato|metri quadrati",
      "metro(s) quadrado(s)"}},
    {"km²|km2",
     {"Quadratkilometer", "kilomètre(s) carré(s)", "kilómetro(s) cuadrado(s)",
      "chilometro quadrato|chilometri quadrati", "quilômetro(s) quadrado(s)"}},
    {"m³|m3", {"Kubikmeter", "mètre(s) cube(s)", "metro(s) cúbico(s)", "metro cubo|metri cubi", "metro(s) cúbico(s)"}},
    {"mg", {"n:Milligramm", "milligramme(s)", "miligramo(s)", "milligrammo|milligrammi", "miligrama(s)"}},
    {"g", {"n:Gramm", "gramme(s)", "gramo(s)", "grammo|grammi", "grama(s)"}},
    {"kg", {"n:Kilogramm", "kilogramme(s)", "kilogramo(s)", "chilogrammo|chilogrammi", "quilo(s)"}},
    {"ml|mL", {"Milliliter", "millilitre(s)", "mililitro(s)", "millilitro|millilitri", "mililitro(s)"}},
    {"l", {"Liter", "litre(s)", "litro(s)", "litro|litri", "litro(s)"}},
    {"kW", {"n:Kilowatt", "kilowatt(s)", "kilovatio(s)", "chilowatt", "quilowatt(s)"}},
    {"kWh", {"f:Kilowattstunde(n)", "kilowattheure(s)", "kilovatio(s) hora", "chilowattora", "quilowatt(s)-hora"}},
    {"MB", {"n:Megabyte", "mégaoctet(s)", "megabyte(s)", "megabyte", "megabyte(s)"}},
    {"GB", {"n:Gigabyte", "gigaoctet(s)", "gigabyte(s)", "gigabyte", "gigabyte(s)"}},
});

}  // namespace quaver::normalize::european
