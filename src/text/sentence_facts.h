#pragma once

// What the sentence splitter knows about English, Russian, German, French, Spanish, Italian, Portuguese, Chinese,
// Japanese and Korean. A text's language is not known, so no entry may be a common last word in another of them.

#include <string_view>

namespace quaver::sentence_facts {

// Sets of characters.

constexpr std::u32string_view stops = U".!?…‼⁇⁈⁉。！？．｡";
constexpr std::u32string_view wide_stops = U"。！？．｡";  // no space follows them
constexpr std::u32string_view pauses = U",;:—，、；：";
// These may stand between a stop and the end of its sentence. The last four close Markdown.
constexpr std::u32string_view closers = U"\"'”’“‘»«)]}）」』】》〉〕］*_`~";
// German closes a quotation with them, and Chinese opens one.
constexpr std::u32string_view openers_after_wide_stop = U"“‘«";
constexpr std::u32string_view block_markers = U"-*+•#>|`—";
// With letters, these need no rewriting before they are spoken.
constexpr std::u32string_view plain_punctuation = U",;:!?…¿¡'\"”’“‘„»«()-–—。！？，、；：「」『』（）《》・";

// Lists of words. An entry in lower case matches any case.

// A full stop after these does not end a sentence.
constexpr std::u32string_view leading_abbreviations =
    U"mr mrs Ms messrs dr prof Rev Hon Gen Col Capt Lt Sgt Maj Adm Cmdr Gov Sen Rep Pres Fr Mt Ft St "
    U"e.g i.e cf vs viz approx incl excl esp "
    U"ул пгт пер просп пл наб проф акад доц тов св ген напр т.е т.к т.н т.ч англ лат франц "
    U"Hr Frl bzw ca vgl ggf evtl inkl zzgl bzgl sog z.b d.h u.a geb med phil jur kath "
    U"Mme Mlle Mgr Ste env p.ex c.-à-d "
    U"Sr Sra Srta Sres Dra Dña Lic Ing av Avda Sta Sto ej p.ej aprox ad.es "
    U"Sig Sigg Dott Avv Geom Rag Egr Spett Dir Amm "
    U"Profa Eng Exmo Exma";

// A full stop after these ends a sentence only before one of `first_words`. So does one after an initial, or after a
// word with a stop inside it.
constexpr std::u32string_view doubtful_abbreviations =
    U"inc ltd co corp Bros jr esq dept univ assn ave blvd rd st al ph mfg govt "
    U"jan feb apr aug sep sept oct nov dec Mar Jun Jul Mon Tue Tues Wed Thu Thur Thurs Fri "
    U"гг вв им см ср обл пос кв оз тыс млн млрд изд ред "
    U"str Mio Mrd Jh Okt Dez "
    U"Ud Uds Vd Vds Cía EE UU Cie Ltda Cia";

// A full stop after these ends a sentence before any capital, but never before a small letter or a digit.
constexpr std::u32string_view closing_abbreviations =
    U"etc т.д т.п др пр руб коп долл шт мин сек н.э usw ecc lb lbs oz ft hr hrs sec";

// A full stop after these does not end a sentence before a number.
constexpr std::u32string_view numbered_abbreviations =
    U"no nos nr n° nº vol vols fig figs eq ch chap sect art pp para ext tel op ref "
    U"стр рис табл гл ст тел корп ок abs abb bd kap núm pág págs párr párrf pag cap "
    U"Ene Abr Ago Dic Lun Mié Jue Vie Sáb Dom Sat Sun "
    U"mär mrz janv févr fév avr juil déc giu lug ott fev";

constexpr std::u32string_view first_words =
    U"The This That These Those There It Its He She We They You I My Our Your His Her Their An But And So Then "
    U"However If When While What Where Why Who How In On At For After Before As Did Do Does Is Are Was Let Please Now "
    U"Он Она Оно Они Мы Вы Ты Это Этот Эта Эти Но Однако Там Тогда Потом Затем Если Когда Как Что На По После Его Её "
    U"В Я А И Der Die Das Er Sie Es Wir Ich Ein Eine Aber Und Dann "
    U"Il Elle Ils Elles Nous Vous Je Ce Cette Les Mais Un Une "
    U"Él Ella Los Las Una Pero Es Esto Este Esta Lui Lei Noi Gli Questo Questa Ele Ela Eles Os Um Uma Mas Isso";

// German writes an ordinal as a number and a full stop, which these words come before and after.
constexpr std::u32string_view before_ordinals = U"am im vom zum zur beim der die das dem den des ihr sein seinem ihrem";
constexpr std::u32string_view after_ordinals =
    U"Januar Februar März April Mai Juni Juli August September Oktober November Dezember Jahrhundert Jahrhunderts "
    U"Feb Mär Apr Aug Sep Sept Okt Nov Dez";

// Japanese and Korean go on with these after a quotation.
constexpr std::u32string_view after_quotations = U"と って など 라고 하고 이라고";

}  // namespace quaver::sentence_facts
