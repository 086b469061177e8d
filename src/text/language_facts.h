#pragma once

// What tells one language from another. A clue that several share counts for each of them.

#include <array>
#include <string_view>

namespace quaver::language_facts {

struct Clues {
  std::string_view language;
  std::u32string_view words;      // common ones, and those that stand beside numbers in a short text
  std::u32string_view spellings;  // within other words; _ is the edge of a word
};

constexpr auto clues = std::to_array<Clues>({
    {"english",
     U"I a an the this that these those my your his her its our their you he she it we they me him us them who what "
     U"which where when why how is are was were be been being am has have had do does did will would can could should "
     U"may might must shall not no yes and or but if so as because than then there here of to in on at by for from "
     U"with without about into over under up down out off after before between through until since per all any some "
     U"each every both more most much many few less other another such only just also very too now today tomorrow "
     U"yesterday again still never always once one two three four five six seven eight nine ten hundred thousand "
     U"million billion first second last next new old good great bad big small little long high right left hello hi "
     U"hey thanks thank please sure sorry welcome goodbye well let get got go goes went gone come came make made take "
     U"took see saw say says said tell told know think want need like love use find give call ask try look work buy "
     U"pay paid cost costs add open close turn start stop wait help meet read run set press send done live time times "
     U"day days week weeks month months year years hour hours minute minutes seconds morning night people man world "
     U"home house room page chapter part step item items number price total order line level score age speed size "
     U"gate flight street miles feet inches pounds dollars cents percent degrees monday tuesday wednesday thursday "
     U"friday saturday sunday january february march april june july august september october november december mr "
     U"test version temperature balance account amount discount invoice revenue mrs pm 's 't 're 've 'll 'd 'm",
     U"th sh wh ght ing_ ings_ ed_ ly_ y_ ay ey oo ee ea ow aw ew ck ous_ ness_ ful_ tion_ tions_ ment_ ers_ ks_ ts_ "
     U"ds_ ic_ ss_ ll_ ph ou _w k ble_ ive_ ure_ ies_ oa"},
    {"german",
     U"der die das den dem des ein eine einen einem einer eines kein keine ich du er sie es wir ihr mich mir dich dir "
     U"sich uns euch ihm ihn ihnen mein meine dein deine sein seine seiner ihre ihren unser unsere dieser diese dieses "
     U"diesem wer was wo wann warum wie welche ist sind war waren bin bist hat habe haben hast hatte wird werden wurde "
     U"wurden kann können muss soll will möchte gibt geht kommt kam macht sagt sagte kostet nicht nichts nein ja und "
     U"oder aber wenn weil dass als ob so also denn doch dann da dort hier von vom zu zum zur in im ins an am auf aus "
     U"bei beim mit nach für über unter vor um durch gegen ohne bis seit zwischen alle alles viel viele mehr sehr nur "
     U"auch noch schon jetzt heute morgen gestern immer wieder etwa etwas man eins zwei drei vier fünf sechs sieben "
     U"acht neun zehn hundert tausend millionen gut gute guten neue neuen hallo danke bitte willkommen tschüss tag "
     U"tage woche monat jahr jahre jahren uhr stunde stunden minuten sekunden abend zeit welt zimmer seite kapitel "
     U"teil "
     U"schritt nummer preis prozent grad montag dienstag mittwoch donnerstag freitag samstag sonntag januar februar "
     U"märz april mai juni juli august september oktober november dezember herr frau 's",
     U"ä ö ü ß sch cht ung_ ungen keit heit lich ig_ ige ei ie tz pf _zu _ge _ver en_ ern_ ck _w k z_ hr hl hn eu"},
    {"french",
     U"le la les un une des du de au aux ce cet cette ces mon ma mes ton ta tes son sa ses notre nos votre vos leur "
     U"leurs je tu il elle on nous vous ils elles me te se moi toi lui y en qui que qu quoi où quand pourquoi comment "
     U"quel quelle combien dont est sont suis es êtes sommes était été être sera a ai as avez avons ont avait avoir "
     U"fait faire va vais allez peut faut dit coûte ne pas non oui et ou mais si comme donc car alors puis ici là à "
     U"dans sur sous par pour avec sans chez vers entre après avant depuis pendant tout tous toute toutes plus moins "
     U"très bien trop aussi encore déjà toujours jamais rien même beaucoup maintenant aujourd demain hier ça cela deux "
     U"trois quatre cinq six sept huit neuf dix cent mille millions bon bonne bonjour bonsoir salut merci voici voilà "
     U"revoir bienvenue jour jours semaine mois an ans année heure heures minutes secondes matin soir temps fois monde "
     U"chambre page chapitre partie étape numéro prix total euros degrés lundi mardi mercredi jeudi vendredi samedi "
     U"dimanche janvier février mars avril mai juin juillet août septembre octobre novembre décembre monsieur madame "
     U"l' d' j' c' n' s' m' t'",
     U"é è ê à â î ô û ù œ ç ë ï eau aux_ eux_ eur oi ou ais_ ait_ ez_ ent_ tion_ tions_ que_ ques_ ille ette_ elle_ "
     U"ble_ ive_ ure_ ée ée_ ts_ ph ir_ ire_ nce_"},
    {"spanish",
     U"el la los las un una unos unas lo al del este esta esto estos estas ese esa eso mi mis tu tus su sus nuestro "
     U"nuestra yo tú él ella ellos nosotros usted me te se nos le les que qué quién cuál dónde donde cuando cuándo "
     U"como cómo cuánto porque es son soy eres somos era fue fueron ser será sido está están estoy estás estaba hay ha "
     U"han he has había tiene tienen tengo hace hacer puede puedo quiero va voy vamos dijo cuesta no sí y o pero si ni "
     U"aunque entonces aquí allí a de en con sin por para sobre entre hasta desde hacia después antes durante según "
     U"todo todos toda todas cada otro otra más menos muy mucho muchos muchas bien también ya ahora hoy mañana ayer "
     U"siempre nunca nada algo solo así uno dos tres cuatro cinco seis siete ocho nueve diez cien ciento mil millones "
     U"bueno buena buenos buenas nuevo hola gracias favor adiós bienvenido claro día días semana mes meses año años "
     U"hora horas minutos segundos noche tarde tiempo vez veces mundo casa habitación página capítulo parte paso "
     U"número "
     U"precio total euros dólares grados lunes martes miércoles jueves viernes sábado domingo enero febrero marzo "
     U"abril "
     U"mayo junio julio agosto septiembre octubre noviembre diciembre señor señora",
     U"ñ á é í ó ú ción sión iones dad_ os_ as_ o_ a_ ado_ ada_ ando_ iendo mente ue ie _ll ar_ ir_ z_ ón_ ía an_ aba_ "
     U"j"},
    {"italian",
     U"il lo la i gli le un uno una del dello della dei degli delle dell al allo alla ai agli alle all dal dalla dai "
     U"dall nel nella nei nelle nell sul sulla sui sull questo questa questi queste quello quella mio mia tuo tua suo "
     U"sua suoi nostro loro io tu lui lei noi voi mi ti si ci vi ne me te che chi cosa cui dove quando come quanto "
     U"quale perché è sono sei siamo era sarà stato stata essere ho hai ha abbiamo hanno aveva fa fare fatto sta sto "
     U"stai va può posso voglio detto costa non no sì e ed o ma se però quindi allora poi qui a ad di da in con su per "
     U"tra fra senza dopo prima fino circa tutto tutti tutte ogni altro altri più meno molto molti bene anche già "
     U"ancora ora adesso oggi domani ieri sempre mai niente solo così ecco due tre quattro cinque sette otto nove "
     U"dieci "
     U"cento mille milioni buono buona buon nuovo ciao buongiorno buonasera grazie prego favore arrivederci benvenuto "
     U"certo giorno giorni settimana mese mesi anno anni ore minuti secondi sera notte tempo volta volte mondo casa "
     U"camera pagina capitolo parte numero prezzo totale gradi lunedì martedì mercoledì giovedì venerdì sabato "
     U"domenica "
     U"gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre signor signora "
     U"l' d' c'",
     U"à_ è ì ò ù zion zz gli cch ggi cci o_ a_ i_ ato_ ata_ ando_ mente are_ ere_ ire_ tto_ tta_ llo_ ssi ale_ one_ "
     U"nza_ uo"},
    {"portuguese",
     U"o a os as um uma uns do da dos das no na nos nas ao aos à às pelo pela pelos num numa este esta isto esse essa "
     U"isso meu minha seu sua seus suas nosso nossa eu tu ele ela eles elas nós você vocês me te se lhe que quem qual "
     U"onde quando como quanto porque é são sou somos era foi foram ser será sido está estão estou estava há tem têm "
     U"tenho temos tinha ter faz fazer pode posso quero vai vou vamos disse custa não sim e ou mas nem então aqui ali "
     U"de em com sem por para pra sobre entre até desde depois antes durante tudo todo todos toda todas cada outro "
     U"outra mais menos muito muitos muita bem também já ainda agora hoje amanhã ontem sempre nunca nada só apenas "
     U"assim dois duas três quatro cinco seis sete oito nove dez cem cento mil milhões bom boa novo nova olá oi "
     U"obrigado obrigada favor tchau claro dia dias semana mês meses ano anos hora horas minutos segundos manhã noite "
     U"tarde tempo vez vezes mundo casa quarto página capítulo parte passo número preço total euros reais dólares "
     U"graus "
     U"feira sábado domingo janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro "
     U"senhor senhora",
     U"ã õ ç á é í ó ú â ê ô ção ões nh lh dade_ os_ as_ o_ a_ ado_ ada_ ando_ mente eir ou_ am_ em_ ar_ ir_ ais_ z_ "
     U"j"},
    // The commonest in some other languages, so that they are not taken for one of the above.
    {"other",
     U"het een van niet ik je zijn voor dat op te ook naar maar met wordt heeft bij aan er om uit dit deze nog wij de "
     U"en in is die nie och att är jag inte det som på för med av till har og ikke jeg til af å fra et den "
     U"w z się jest że na nie do jak od po przez dla czy ale oraz tak je se v jsem jako pro že za u su sa ne kao "
     U"bir ve bu için ile çok da daha değil olarak yang dan di ini itu dengan untuk tidak dari ke saya ada akan "
     U"ja ei oli että mutta kun hän on az és hogy nem egy meg volt și în cu pe este să care din nu mai la "
     U"els amb és per una que i més però ang ng mga sa ay wa ya kwa "
     U"що це але як вже також або було буде вона був ще се са това като който която които беше има",
     U"å æ ø ą ć ę ł ń ś ź ż č ď ě ň ř š ť ů ž ğ ı ş ő ű ă ș ț ā ē ī ū ė į ų đ ð þ ơ ư ạ ả ế ệ ộ ờ ề ị ố ớ ủ ý ij aa "
     U"uu "
     U"ää ii kk cz sz rz kj"},
});

// Common characters that the one writes and the other does not.
constexpr std::u32string_view only_chinese =
    U"你您她们們这這吗嗎呢吧啊哪么麼说說请谢对對为爲个过还从时间问题现开关门东车书长见电话钱块岁样气买卖让给很该经觉欢"
    U"两";
constexpr std::u32string_view only_japanese = U"々〆円駅様県売読図気歳広実発対関転沢浜働込払価単労険験楽薬歩黒";

}  // namespace quaver::language_facts
