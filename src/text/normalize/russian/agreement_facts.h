#pragma once

// The Russian words and endings that show a number's case and gender.

#include <array>
#include <optional>
#include <string_view>

#include "text/normalize/russian/agreement.h"

namespace quaver::normalize::russian::facts {

struct Government {
  std::string_view written;
  Cases cases;
  // Where the likeliest case is another before a year or a date, and before a street or a page.
  std::optional<Case> of_time = {}, of_place = {};
};

constexpr auto prepositions = std::to_array<Government>({
    {"без|безо|до|для|из|изо|из-за|из-под|от|ото|у|около|ок.|после|кроме|вместо|возле|вокруг|среди|против|ради|вне|"
     "внутри|"
     "вдоль|мимо|помимо|напротив|сверх|свыше|более|менее|больше|меньше|выше|ниже|старше|младше|моложе|дороже|дешевле|"
     "дольше|позже|позднее|раньше|ранее|порядка|накануне|вследствие|ввиду|посредством|относительно|вблизи|начиная с|"
     "начиная со|в течение|в течении|на протяжении|по истечении|по прошествии|во время|по итогам",
     {Genitive}},
    {"к|ко|благодаря|согласно|вопреки|навстречу", {Dative}},
    {"через|про|сквозь|спустя|включая", {Accusative}},
    {"над|перед|между|меж|сравнению с|сравнении с|связи с|соответствии с|вместе с|рядом с|наряду с|поздравляю с|"
     "поздравляем с|поздравил с|поздравить с|вас с|тебя с|всех с",
     {Instrumental}},
    {"при", {Prepositional}},
    {"о|об|обо", {Prepositional, Accusative}},
    {"в|во", {Accusative, Prepositional}, Prepositional, Prepositional},
    {"на", {Accusative, Prepositional}, {}, Prepositional},
    {"за|под", {Accusative, Instrumental}, {}, Instrumental},
    {"по", {Accusative, Dative}, {}, Dative},
    {"с|со", {Instrumental, Genitive}, Genitive, Genitive},
});

constexpr auto governing_words = std::to_array<Government>({
    {"нет|не было|не будет|не стало|не осталось|не прошло|не прошло и|нет и|не было и|не имеет|не имел|не имея|ни|"
     "размере|объёме|объеме|количестве|возрасте|пределах|районе|радиусе|составе|ходе|рамках|сумме|"
     "расстоянии|высоте|глубине|уровне|отметке|отметки|числа|счёт|счет|основе|территории|помощью|учётом|учетом|"
     "исключением|достиг|достигнув|лишён|лишен|лишена|лишены|достижении|достижения|достаточно|<|>",
     {Genitive}},
    {"равен|равна|равно|равны|равный|равная|равное|равным|равной|кратно|кратен|эквивалентно|эквивалентен|помог",
     {Dative}},
    {"ограничен|ограничена|ограничено|ограничены", {Instrumental}},
    {"см.|смотри|смотрите|каждую", {Accusative}},
});

// The starts of verbs.
constexpr auto governing_verbs = std::to_array<Government>({
    {"достиг достич хват лиш каса косн избеж избег дожд недоста недосчит добил добив удост", {Genitive}},
    {"равня соответств помо принадлеж", {Dative}},
    {"владе облада располага управля руковод команд огранич исчисля оценива", {Instrumental, Accusative}},
    {"состав стои стоя веси заня заним займ жда жди подожд получ заплат плат потра куп прода дли продл набра "
     "превы выдел собра добав возьм взя зараб насчит вмеща содерж име вари провё прове",
     {Accusative}},
});

// After an order or an infinitive, a number is its object.
constexpr std::string_view object_verb_endings = "ите йте ьте ать ять ить";
// "у жителя 5 книг" is not "жители 5 домов".
constexpr std::string_view before_owner = "у на для";

// Between a governor and its number.
constexpr std::string_view transparent_words =
    "примерно приблизительно почти всего лишь только ещё еще уже даже аж ровно минимум максимум целых добрых "
    "полных лишних долгих плюс минус всех всем всеми тех тем теми";

// Between numbers that share a noun: in one case, and each in its own.
constexpr std::string_view coordinators = "и или либо ,";
constexpr std::string_view span_links = "до по";
constexpr std::string_view plural_pronouns = "их них им ним ими ними которых которым которыми";

constexpr std::string_view not_nouns =
    "и а но или либо да же ли бы не что чтобы как так если когда пока хотя чем тем то это этого этом эти этих там тут "
    "здесь где куда туда сюда я ты он она оно они мы вы его её ее их ему ей им ими нам вам нами вами мне меня нас вас "
    "них ним нём нем сам сама сами все всё всем всех всего уже ещё еще тоже также только лишь даже почти снова опять "
    "всегда никогда иногда тогда сегодня вчера завтра потом затем сразу сейчас теперь очень можно нужно надо нельзя "
    "есть нет равно равен равна плюс минус назад подряд вместе утром днём днем вечером ночью обычно часто примерно "
    "соответственно включительно ежегодно ежедневно однако поэтому почему причём причем который которая которые "
    "которых которым мог могла могли должен должна должны вновь впервые вполне совсем просто точно давно";

struct WordEnding {
  std::string_view endings;
  Forms forms;
  bool sure = false;
};

constexpr Cases direct = {Nominative, Accusative};
constexpr Cases oblique = {Genitive, Dative, Instrumental, Prepositional};

constexpr std::string_view verb_endings =
    "ся сь ать ять ить еть уть ыть ает яет еет ует юет ёт дет жет нет ают яют еют уют дут гут дит сит тит жит чит оит "
    "вит ал ял ил ел ыл ул ёл ала яла ила ела ыла ула али яли или ели ыли ули ало яло ило ело ыло уло шла шли шло гла "
    "гли гло йте ите ьте ано ено ято ыто";

// For words that are not listed. The longest ending applies.
constexpr auto word_endings = std::to_array<WordEnding>({
    {"ами ями ыми ими ьми", forms(Plural, {Instrumental}), true},
    {"ах ях", forms(Plural, {Prepositional}), true},
    {"ам ям", forms(Plural, {Dative}), true},
    {"ым им", forms(Plural, {Dative}) | not_feminine({Instrumental}), true},
    // After two, three and four these stand where a noun is in the genitive singular: "два рабочих", "две новые".
    {"ых их", forms(Plural, {Genitive, Prepositional}) | forms(Masculine, {Genitive}), true},
    {"ые кие гие хие шие щие чие жие", forms(Plural, direct) | forms(Feminine, {Genitive})},
    {"ов ев ёв", forms(Plural, {Genitive}), true},
    {"ций ний тий рий", forms(Plural, {Genitive}) | forms(Masculine, direct), true},

    {"ого его", not_feminine({Genitive}), true},
    {"ому ему", not_feminine({Dative})},
    {"ый ий", forms(Masculine, direct) | forms(Plural, {Genitive})},
    {"ой", forms(Feminine, oblique), true},
    {"ей", forms(Feminine, {Dative, Instrumental, Prepositional}) | forms(Plural, {Genitive}), true},
    {"ом ем ём", not_feminine({Instrumental, Prepositional}), true},
    {"ая яя", forms(Feminine, {Nominative})},
    {"ую юю", forms(Feminine, {Accusative})},
    {"ью", forms(Feminine, {Instrumental, Accusative})},
    {"ое ее ие ье о ё", forms(Neuter, direct)},
    {"ость сть знь пись чь шь жь щь", forms(Feminine, direct)},
    {"ния тия вия", forms(Neuter, {Genitive}) | forms(Feminine, {Nominative}) | forms(Plural, direct)},
    {"нии тии вии", forms(Neuter, {Prepositional}) | forms(Feminine, {Genitive, Dative})},
    {"а я", forms(Feminine, {Nominative}) | not_feminine({Genitive})},
    {"у ю", forms(Feminine, {Accusative}) | not_feminine({Dative})},
    {"ы", forms(Feminine, {Genitive}) | forms(Plural, direct)},
    {"и", forms(Feminine, {Genitive, Dative, Prepositional}) | forms(Plural, direct)},
    {"ице нке тке чке шке вке лке йке ьке пке бке дке ине", forms(Feminine, {Dative, Prepositional})},
    {"е", forms(Masculine, {Prepositional}) | forms(Feminine, {Dative, Prepositional})},
});
constexpr Forms ending_in_consonant = forms(Masculine, direct) | forms(Plural, {Genitive});
// Before a masculine noun, as in "мировой рекорд".
constexpr std::string_view stressed_masculine_ending = "ой";
constexpr std::string_view plural_adjective_endings = "ых их ым им ыми ими";

// Nouns that are declined to recognise their forms: those that numbers often count, and those whose endings mislead.
struct NounList {
  std::uint8_t traits;
  std::string_view nouns;
};

constexpr auto noun_lists = std::to_array<NounList>({
    {Measure,
     "тысяча миллион миллиард триллион рубль копейка доллар цент евро гривна юань фунт процент градус метр километр "
     "сантиметр миллиметр миля грамм килограмм тонна литр гектар штука единица"},
    {0,
     "год день час месяц неделя минута секунда ночь раз столетие десятилетие балл очко голос гол шаг книга слово буква "
     "цифра строка страна город область "
     "район село деревня улица школа комната окно дверь стена машина автомобиль самолёт корабль поезд вагон билет "
     "пакет "
     "предмет результат формат аппарат кандидат университет кабинет бюджет кредит визит канал сигнал материал журнал "
     "финал отдел предел файл стол стул зал дело тело правило крыло начало сила скала стрела пчела модель деталь "
     "медаль тетрадь площадь запись роль цель сеть жизнь вещь кровать повесть смерть мысль очередь четверть треть "
     "новость должность отрасль связь подпись панель ось цепь компания организация линия партия армия дивизия станция "
     "копия премия позиция операция версия игра победа встреча попытка задача ошибка проблема причина тема система "
     "программа реклама драма рама яма команда работа карта точка доля семья пара рука нога голова сторона река гора "
     "зона фаза форма норма доза порция бутылка ложка чашка таблетка капля песня картина квартира палата планета "
     "звезда волна смена сцена цена сумма ставка награда служба фирма база полоса дорога остановка башня церковь "
     "яблоко яйцо озеро море поле кольцо лицо письмо здание решение задание условие государство устройство ядро "
     "случай музей слой бой трамвай альбом объём приём диплом режим остров залив фильм язык вопрос ответ вариант "
     "способ вид проект объект продукт звонок участок список подарок узел матч урок круг пик"},
    {Animate,
     "человек житель сотрудник работник участник пассажир клиент покупатель пользователь зритель водитель учитель "
     "врач депутат солдат игрок пациент гость герой мальчик друг брат сын специалист эксперт турист член женщина "
     "девочка девушка кошка собака лошадь мышь"},
    {Ranked,
     "век тысячелетие полугодие квартал этаж место курс ряд тур раунд тайм сезон серия съезд созыв степень разряд "
     "категория тип поколение число подъезд этап уровень стадия группа ступень триместр семестр сорт гильдия ранг"},
    {Ranked | Label, "глава том часть класс корпус выпуск акт"},
    {Label,
     "статья пункт подпункт параграф раздел страница рисунок таблица схема приложение дом квартира кабинет офис номер "
     "версия формула маршрут рейс книга"},
    {Document, "закон кодекс договор конституция конвенция постановление указ устав приказ соглашение"},
    {TakesGenitive,
     "конец середина начало половина итог участие создание строительство покупка продажа поставка производство "
     "выпуск гибель смерть убийство потеря наличие отсутствие использование получение проведение установка замена "
     "ремонт открытие закрытие автор обладатель победитель владелец большинство нехватка мнение жизнь судьба "
     "представитель ученик ученица студент диабет выплата привлечение выделение опрос поддержка житель сотрудник "
     "работник лидер делегат участник капитан мэр список перечень сборник коллекция история запуск поиск выбор сбор "
     "анализ обработка доставка отмена сокращение увольнение задержание эвакуация"},
    {Monarch,
     "пётр павел александр николай иван василий алексей фёдор екатерина елизавета анна мария виктория изабелла "
     "людовик карл генрих георг эдуард ричард фридрих вильгельм филипп наполеон иоанн лев пий бенедикт рамзес"},
});

// Forms that the paradigms do not give.
struct OddForm {
  std::string_view words;
  Forms forms;
  std::string_view noun = {};
  std::uint8_t traits = 0;
};

constexpr auto odd_forms = std::to_array<OddForm>({
    {"мужчина юноша судья дядя папа дедушка коллега путь", forms(Masculine, {Nominative})},
    {"мужчины юноши судьи дяди папы дедушки коллеги", forms(Masculine, {Genitive})},
    {"пути", forms(Masculine, {Genitive, Dative, Prepositional}), "путь", Ranked},
    {"имя время племя знамя семя сердце солнце полотенце", forms(Neuter, direct)},
    {"имени времени племени знамени семени", forms(Neuter, {Genitive, Dative, Prepositional})},
    {"детей людей друзей сыновей мужчин", forms(Plural, {Genitive})},
    {"годе", forms(Masculine, {Prepositional}), "год"},
    {"часу", forms(Masculine, {Prepositional}), "час"},
    {"века", forms(Plural, direct), "век"},
    {"места", forms(Plural, direct), "место"},
    {"сутки", forms(Plural, direct), "сутки"},
    {"суток", forms(Plural, {Genitive}), "сутки"},
});

}  // namespace quaver::normalize::russian::facts
