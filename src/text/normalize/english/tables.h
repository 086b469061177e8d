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

// Small "may", "march" and "mar" are verbs, except between a day and a year.
inline constexpr std::string_view verb_months = "may|march";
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
    "street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|drive|dr|court|ct|way|parkway|pkwy|expressway|expy|highway|"
    "hwy";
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
