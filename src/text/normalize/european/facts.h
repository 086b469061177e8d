#pragma once

// What differs between German, French, Spanish, Italian and Portuguese. Lists are written as for a Lexicon.

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace quaver::normalize::european {

enum class Gender { Masculine, Feminine, Neuter, Unknown };

struct Ending {
  std::string_view written;
  Gender gender = Gender::Masculine;
  bool shortened = false;  // "primer"
  std::string_view declension;
};

struct Era {
  std::string_view written, spoken;
};

struct Suffix {
  std::string_view letters;
  Gender gender;
};

// The endings that a word before a number calls for.
struct Governor {
  std::string_view written;
  std::string_view ordinal;
  std::array<std::string_view, 3> one;  // by gender
};

struct Facts {
  const char* locale;
  std::size_t column;  // in the tables of measures
  // ICU's rule sets, where a language has its own.
  const char* ordinal = "%spellout-ordinal-masculine";
  const char* feminine_ordinal = "%spellout-ordinal-feminine";
  const char* short_ordinal = ordinal;

  std::array<std::string_view, 10> digits;
  std::array<std::string_view, 3> signs;
  std::string_view comma, point, to, until, also, before_cents, per, over, versus;
  std::string_view of, elided_of;       // "un million de", "un million d'"
  std::string_view in_dates;            // "tres de mayo de 2020"
  std::string_view clock, after_hours;  // "deux heures", "dos y cinco"

  bool only_one_agrees = false;    // 21 and 200 have no gender
  bool hundreds_agree = false;     // "doscientas mil", which ICU leaves masculine
  bool plural_from_two = false;    // "1,5 mètre"
  bool ordinal_stop = false;       // "3." is an ordinal, and so is every day of a month
  bool ordinal_degree = false;     // "3°" can be one
  bool ordinal_romans = false;     // "secolo XX"
  bool phone_pairs = false;        // "06 12 34 56 78"
  bool bare_percent = false;       // "uno por ciento"
  std::size_t whole_decimals = 2;  // so many are read as one number
  char unsure_mark = 0;            // before three digits, some write it for thousands and some for decimals

  std::array<std::string_view, 12> months;  // the first form is spoken
  std::array<Era, 2> eras;
  std::span<const std::string_view> roman_ordinals;  // from the second
  std::span<const Ending> endings;
  int last_ordinal = 9999;
  std::array<std::string_view, 2> misspelt;  // by ICU, and as it should be
  std::array<std::string_view, 3> parts;     // halves, thirds, quarters
  std::string_view part_ending;              // after the ordinal, for the other parts
  int last_part = 1000;                      // beyond it a fraction is read with `over`

  std::array<std::string_view, 3> nouns;    // by gender
  std::span<const Suffix> plural_suffixes;  // the first that fits decides
  std::string_view function_words;          // a number before one counts nothing
  std::string_view labels;                  // nor does a number after one
  std::string_view articles, between, before_years, before_codes, before_romans;
};

constexpr auto german_determiners = std::to_array<Governor>({
    {"am|im|vom|zum|zur|beim|dem|den|des|einem|einen|einer|seinem|seinen|seiner|ihrem|ihren|ihrer|meinem|meinen|"
     "meiner|unserem|jedem|jeden",
     "n"},
    {"der|die|das|ins|eine|seine|ihre|meine|jede|jeder|jedes", ""},
});
constexpr auto german_prepositions = std::to_array<Governor>({
    {"mit|nach|von|zu|bei|seit|aus|vor|in|an|ab|unter", "n", {"em", "er", "em"}},
    {"für|um|durch|gegen|ohne|auf|über|bis|kostet|kosten|dauert", "n", {"en", "e", ""}},
});
constexpr Governor german_nominative = {"", "r", {"", "e", ""}};
constexpr std::string_view german_one = "ein";
// It is also dative and genitive, before a feminine noun.
constexpr std::string_view german_ambiguous_article = "der";

constexpr auto german_endings = std::to_array<Ending>({
    {"te|ste"},
    {.written = "ter|ster", .declension = "r"},
    {.written = "ten|sten", .declension = "n"},
    {.written = "tem|stem", .declension = "m"},
    {.written = "tes|stes", .declension = "s"},
});

constexpr Facts german = {
    .locale = "de",
    .column = 0,
    .ordinal = "%spellout-ordinal",
    .feminine_ordinal = "%spellout-ordinal",
    .digits = {"null", "eins", "zwei", "drei", "vier", "fünf", "sechs", "sieben", "acht", "neun"},
    .signs = {"minus", "plus", "plus minus"},
    .comma = "Komma",
    .point = "Punkt",
    .to = "bis",
    .until = "bis",
    .also = "und",
    .per = "pro",
    .over = "durch",
    .versus = "zu",
    .clock = "Uhr",
    .only_one_agrees = true,
    .ordinal_stop = true,
    .whole_decimals = 0,
    .months = {"Januar|Jan.", "Februar|Feb.|Febr.", "März|Mär.|Mrz.", "April|Apr.", "Mai", "Juni|Jun.", "Juli|Jul.",
               "August|Aug.", "September|Sep.|Sept.", "Oktober|Okt.", "November|Nov.", "Dezember|Dez."},
    .eras = {{{"v. Chr.|v.Chr.", "vor Christus"}, {"n. Chr.|n.Chr.", "nach Christus"}}},
    .endings = german_endings,
    .parts = {"halb(e)", "Drittel", "Viertel"},
    .part_ending = "l",
    .nouns = {"Tag|Monat|Punkt|Mann|Meter|Kilometer|Liter|Cent|Fehler|Platz|Geburtstag|Stock|Teil|Esslöffel|Teelöffel",
              "Woche|Stunde|Minute|Sekunde|Person|Frau|Nacht|Seite|Tasse|Flasche|Tonne|Datei|Nachricht|Klasse|Auflage",
              "Jahr|Kind|Stück|Prozent|Grad|Kilo|Gramm|Zimmer|Ei|Glas|Buch|Tor|Mal|Jahrhundert|Quartal"},
    .function_words = "und|oder|bis|von|zu|plus|minus|durch|ist|sind|war|in|im|an|am|auf|aus|mit|für|der|die|das|des",
    .labels = "Nummer|Nr|Seite|Kapitel|Platz|Gleis|Linie|Teil|Band|Schritt|Stufe|Klasse|Version|Artikel|Absatz|Formel",
    .articles = "am|vom|zum|den",
    .between = "zwischen",
    .before_years = "Jahr|Jahre|Jahres|seit|Anfang|Mitte|Ende|Sommer|Winter|Herbst|Frühjahr",
    .before_codes = "Tel|Telefon|Telefonnummer|Fax|Notruf|PIN|Code|PLZ|Postleitzahl",
    .before_romans = "Kapitel|Band|Teil",
};

constexpr auto french_endings = std::to_array<Ending>({
    {"er|ᵉʳ|e|ᵉ|ème|eme|ième|è|nd|nde"},
    {.written = "ers|es|èmes", .declension = "s"},
    {.written = "res|ères", .gender = Gender::Feminine, .declension = "s"},
    {"re|ʳᵉ|ère|ere", Gender::Feminine},
});
constexpr auto french_roman_ordinals = std::to_array<std::string_view>(
    {"IIe",  "IIIe",  "IVe",  "Ve",  "VIe",  "VIIe",  "VIIIe",           "IXe",         "Xe",        "XIe",
     "XIIe", "XIIIe", "XIVe", "XVe", "XVIe", "XVIIe", "XVIIIe|XVIIIème", "XIXe|XIXème", "XXe|XXème", "XXIe|XXIème"});
constexpr auto french_plurals = std::to_array<Suffix>({
    {"tions", Gender::Feminine},
    {"ments", Gender::Masculine},
    {"aux", Gender::Masculine},
    {"s", Gender::Unknown},
    {"x", Gender::Unknown},
});

constexpr Facts french = {
    .locale = "fr",
    .column = 1,
    .digits = {"zéro", "un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf"},
    .signs = {"moins", "plus", "plus ou moins"},
    .comma = "virgule",
    .point = "point",
    .to = "à",
    .until = "au",
    .also = "et",
    .before_cents = "et",
    .per = "par",
    .over = "sur",
    .versus = "à",
    .of = "de",
    .elided_of = "d'",
    .clock = "heure(s)",
    .plural_from_two = true,
    .phone_pairs = true,
    .whole_decimals = 3,
    .unsure_mark = '.',
    .months = {"janvier|janv.", "février|févr.|fév.", "mars", "avril|avr.", "mai", "juin", "juillet|juil.", "août",
               "septembre|sept.", "octobre|oct.", "novembre|nov.", "décembre|déc."},
    .eras = {{{"av. J.-C.", "avant Jésus-Christ"}, {"apr. J.-C.|ap. J.-C.", "après Jésus-Christ"}}},
    .roman_ordinals = french_roman_ordinals,
    .endings = french_endings,
    .last_ordinal = 1'000'000'000,
    .parts = {"demi(s)", "tiers", "quart(s)"},
    .nouns = {"an|ans|jour|jours|mois|enfant|enfants|homme|hommes|point|points|mètre|mètres|kilomètre|kilomètres|kilo|"
              "kilos|litre|litres|habitant|habitants|pays|but|buts|message|messages|fichier|fichiers|degré|degrés",
              "année|années|semaine|semaines|heure|heures|minute|minutes|seconde|secondes|personne|personnes|femme|"
              "femmes|fois|page|pages|nuit|nuits|place|places|chambre|chambres|tonne|tonnes|cuillère|voiture|voitures"},
    .plural_suffixes = french_plurals,
    .function_words =
        "et|ou|à|au|aux|de|du|des|le|la|les|en|dans|sur|sous|par|pour|plus|moins|est|sont|mais|ils|"
        "elles|nous|vous|après|puis|vers|sans",
    .labels = "numéro|page|chapitre|article|ligne|quai|voie|tome|étape|niveau|version|salle|formule",
    .articles = "le|du|au",
    .between = "entre",
    .before_years = "en|depuis|dès|année|an",
    .before_codes = "tél|tel|téléphone|fax|PIN|code",
    .before_romans = "chapitre|tome|acte",
};

constexpr auto spanish_endings = std::to_array<Ending>({
    {"º|.º|.°|ro|do|to|mo|vo"},
    {"ª|.ª|ra|da|ta", Gender::Feminine},
    {"er|.er|ᵉʳ|.ᵉʳ", Gender::Masculine, true},
});
constexpr auto iberian_plurals = std::to_array<Suffix>({
    {"istas", Gender::Unknown},
    {"mas", Gender::Unknown},
    {"tas", Gender::Unknown},
    {"as", Gender::Feminine},
    {"ciones", Gender::Feminine},
    {"ções", Gender::Feminine},
    {"dades", Gender::Feminine},
    {"agens", Gender::Feminine},
    {"os", Gender::Masculine},
    {"dores", Gender::Masculine},
    {"s", Gender::Unknown},
});

constexpr Facts spanish = {
    .locale = "es",
    .column = 2,
    .short_ordinal = "%spellout-ordinal-masculine-adjective",
    .digits = {"cero", "uno", "dos", "tres", "cuatro", "cinco", "seis", "siete", "ocho", "nueve"},
    .signs = {"menos", "más", "más o menos"},
    .comma = "coma",
    .point = "punto",
    .to = "a",
    .until = "al",
    .also = "y",
    .before_cents = "con",
    .per = "por",
    .over = "sobre",
    .versus = "a",
    .of = "de",
    .in_dates = "de",
    .after_hours = "y",
    .hundreds_agree = true,
    .ordinal_degree = true,
    .bare_percent = true,
    .unsure_mark = ',',
    .months = {"enero|ene.", "febrero|feb.", "marzo|mar.", "abril|abr.", "mayo", "junio|jun.", "julio|jul.",
               "agosto|ago.", "septiembre|sep.|sept.", "octubre|oct.", "noviembre|nov.", "diciembre|dic."},
    .eras = {{{"a. C.|a.C.|a. c.", "antes de Cristo"}, {"d. C.|d.C.|d. c.", "después de Cristo"}}},
    .endings = spanish_endings,
    .misspelt = {"octingésim", "octingentésim"},
    .parts = {"medio(s)", "tercio(s)", "cuarto(s)"},
    .last_part = 10,
    .nouns = {"año|años|día|días|mes|meses|minuto|segundo|niño|hombre|hombres|punto|metro|metros|kilómetro|kilo|litro|"
              "grado|libro|gol|goles|país|países|habitantes|mensaje|mensajes|archivo|problema|problemas|mapas|"
              "idiomas|temas|programas|sistemas|tranvías|policías|guardias|indígenas|colegas",
              "semana|hora|horas|persona|personas|mujer|mujeres|vez|veces|página|noche|noches|casa|taza|cucharada|"
              "tonelada|unidad|habitación|foto|fotos|manos|motos|radios|víctimas|preguntas|cartas|plantas|visitas"},
    .plural_suffixes = iberian_plurals,
    .function_words = "y|e|o|u|a|al|de|del|el|la|los|las|en|con|por|para|más|menos|es|son|que|se|tras|entre|sobre|nos",
    .labels = "número|página|capítulo|artículo|línea|andén|tomo|paso|nivel|versión|sala|fórmula",
    .articles = "el|del|al|su",
    .between = "entre",
    .before_years = "en|de|del|desde|hasta|año",
    .before_codes = "tel|teléfono|fax|PIN|código",
    .before_romans = "siglo|siglos|capítulo|tomo",
};

constexpr auto italian_endings = std::to_array<Ending>({{"º"}, {"ª", Gender::Feminine}});

constexpr Facts italian = {
    .locale = "it",
    .column = 3,
    .digits = {"zero", "uno", "due", "tre", "quattro", "cinque", "sei", "sette", "otto", "nove"},
    .signs = {"meno", "più", "più o meno"},
    .comma = "virgola",
    .point = "punto",
    .to = "a",
    .until = "al",
    .also = "e",
    .before_cents = "e",
    .per = "al",
    .over = "su",
    .versus = "a",
    .of = "di",
    .after_hours = "e",
    .only_one_agrees = true,
    .ordinal_degree = true,
    .ordinal_romans = true,
    .bare_percent = true,
    .months = {"gennaio|gen.", "febbraio|feb.", "marzo|mar.", "aprile|apr.", "maggio|mag.", "giugno|giu.",
               "luglio|lug.", "agosto|ago.", "settembre|set.|sett.", "ottobre|ott.", "novembre|nov.", "dicembre|dic."},
    .eras = {{{"a.C.|a. C.", "avanti Cristo"}, {"d.C.|d. C.", "dopo Cristo"}}},
    .endings = italian_endings,
    .parts = {"mezzo|mezzi", "terzo|terzi", "quarto|quarti"},
    .nouns = {"anno|giorno|mese|minuto|secondo|bambino|uomo|punto|metro|chilometro|chilo|litro|grado|libro|gol|"
              "messaggio|file|cucchiaio|uovo",
              "settimana|ora|persona|donna|volta|pagina|notte|casa|camera|tazza|tonnellata"},
    .function_words = "e|o|a|al|di|del|della|da|il|la|in|con|su|per|più|meno|è|sono|che",
    .labels = "numero|pagina|capitolo|articolo|linea|binario|volume|passo|livello|versione|sala|formula",
    .articles = "il|al|del|dal|nel|sul|un|suo",
    .between = "tra|fra",
    .before_codes = "tel|telefono|fax|PIN|codice|CAP",
    .before_romans = "secolo|capitolo|volume|atto",
};

constexpr auto portuguese_endings = std::to_array<Ending>({{"º|.º|.°"}, {"ª|.ª", Gender::Feminine}});

constexpr Facts portuguese = {
    .locale = "pt",
    .column = 4,
    .digits = {"zero", "um", "dois", "três", "quatro", "cinco", "seis", "sete", "oito", "nove"},
    .signs = {"menos", "mais", "mais ou menos"},
    .comma = "vírgula",
    .point = "ponto",
    .to = "a",
    .until = "a",
    .also = "e",
    .before_cents = "e",
    .per = "por",
    .over = "sobre",
    .versus = "a",
    .of = "de",
    .in_dates = "de",
    .clock = "hora(s)",
    .after_hours = "e",
    .plural_from_two = true,
    .ordinal_degree = true,
    .months = {"janeiro|jan.", "fevereiro|fev.", "março|mar.", "abril|abr.", "maio", "junho|jun.", "julho|jul.",
               "agosto|ago.", "setembro|set.", "outubro|out.", "novembro|nov.", "dezembro|dez."},
    .eras = {{{"a.C.|a. C.", "antes de Cristo"}, {"d.C.|d. C.", "depois de Cristo"}}},
    .endings = portuguese_endings,
    .parts = {"meio(s)", "terço(s)", "quarto(s)"},
    .last_part = 10,
    .nouns = {"ano|anos|dia|dias|mês|meses|minuto|segundo|homem|homens|ponto|metro|metros|quilômetro|quilo|litro|grau|"
              "graus|livro|gol|gols|país|países|habitantes|arquivo|problema|problemas|mapas|idiomas|temas|programas|"
              "sistemas|gramas|guardas|indígenas|colegas",
              "semana|hora|horas|pessoa|pessoas|mulher|mulheres|vez|vezes|página|noite|noites|casa|xícara|colher|"
              "colheres|tonelada|unidade|criança|mensagem|foto|fotos|mãos|motos|tribos|vítimas|perguntas|cartas"},
    .plural_suffixes = iberian_plurals,
    .function_words =
        "e|ou|a|à|às|ao|aos|de|do|da|dos|das|o|os|as|em|no|na|nos|nas|com|por|para|mais|menos|é|são|"
        "que|mas|após|entre|sobre",
    .labels = "número|página|capítulo|artigo|linha|plataforma|volume|passo|nível|versão|sala|fórmula|dia",
    .articles = "o|do|ao|no|seu|dia",
    .between = "entre",
    .before_years = "em|de|desde|até|ano",
    .before_codes = "tel|telefone|fax|PIN|código|CEP",
    .before_romans = "século|séculos|capítulo|volume",
};

}  // namespace quaver::normalize::european
