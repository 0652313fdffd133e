"""English words that no library sorts as a teacher would: the closed classes, and words to keep out of an exam."""

CLOSED_CLASSES = {
    "preposition": "about above across after against along among around at before behind below beside between by "
    "despite down during except for from in inside into near of off on onto out outside over past since through to "
    "towards under until up upon with within without away back like as than toward beneath beyond throughout",
    "conjunction": "and but or so because although though if unless until while when before after since as whether "
    "than that nor where once",
    "question word": "what which who whom whose when where why how that whether if whatever whoever wherever",
    "linking adverb": "however therefore instead otherwise besides moreover meanwhile anyway nevertheless thus",
    "time adverb": "always never often sometimes usually seldom already still yet ever again ago soon once just even "
    "also almost hardly only either too",
    "degree": "so such too very enough quite as more most much rather",
    "subject": "he she it we they you",
    "object": "me him her it us them you",
    "possessive": "my his her its our their your",
    "possessive pronoun": "mine his hers ours theirs yours",
    "reflexive": "myself himself herself itself ourselves themselves yourself",
    "indefinite": "something anything nothing everything someone anyone everyone nobody somebody anybody everybody",
    "place": "somewhere anywhere nowhere everywhere",
    "quantifier": "some any no every each all both either neither none many much few little several",
    "other": "other others another else",
    "demonstrative": "this that these those",
    "modal": "can could may might must shall should will would",
    "auxiliary": "am is are was were be been being has have had having do does did",
}
"""A word's wrong options come from a class that it is in."""

NEVER_BLANKED = (
    "a an the i not there here then now yes oh well please cannot one two three four five six seven eight nine ten "
    "eleven twelve fifteen twenty thirty forty fifty sixty hundred thousand million"
)
"""Two articles of three usually fit, and so does any number. The others belong to no class with three rivals."""

INTERCHANGEABLE = (
    "on upon onto",
    "in into inside within",
    "to towards toward into",
    "under below beneath",
    "above over",
    "over across",
    "about around",
    "beside near by",
    "through throughout during",
    "past beyond by",
    "out outside",
    "off away",
    "although though while",
    "but though although yet however nevertheless",
    "because since as for",
    "when while as",
    "when once after",
    "when if",
    "if whether",
    "and so",
    "that which who whom",
    "what whatever",
    "therefore thus so",
    "besides moreover also",
    "always usually often",
    "never seldom hardly",
    "just only",
    "very quite rather so",
    "someone somebody",
    "anyone anybody",
    "everyone everybody",
    "every each",
    "some several many",
    "this that",
    "these those",
    "can could may might",
    "will would shall",
    "must should shall",
)
"""Words that can so often stand for one another that one is never a wrong option for another."""

OPPOSITES = (
    "good:bad better:worse best:worst big:small large:small long:short tall:short high:low old:young old:new "
    "hot:cold warm:cool wet:dry fast:slow quick:slow quickly:slowly early:late easy:difficult easy:hard rich:poor "
    "strong:weak heavy:light dark:bright full:empty clean:dirty cheap:expensive safe:dangerous right:wrong true:false "
    "happy:sad loud:quiet loudly:quietly thick:thin wide:narrow deep:shallow soft:hard same:different first:last "
    "alive:dead asleep:awake busy:free polite:rude interesting:boring beautiful:ugly open:close open:shut buy:sell "
    "give:take lend:borrow teach:learn ask:answer come:go arrive:leave push:pull win:lose find:lose remember:forget "
    "start:stop begin:end start:finish love:hate laugh:cry rise:fall increase:decrease increase:reduce accept:refuse "
    "pass:fail succeed:fail save:waste send:receive sit:stand live:die sleep:wake build:destroy success:failure "
    "friend:enemy question:answer day:night morning:evening summer:winter top:bottom war:peace strength:weakness"
)
"""A model puts opposites as close together as synonyms. These may be offered all the same, as may un- and dis-."""

UNSUITABLE = (
    "abortion abuse anal anus arse ass bastard bitch bloody boob breast bum butt cock condom crap cum cunt damn "
    "damned dick drug drunk dumb erection erotic fag fuck fucking gay hell homosexual horny idiot incest jerk "
    "lesbian molest moron murder murderer naked negro nipple nude orgasm penis pimp piss porn pornography pregnant "
    "prick prostitute prostitution pussy queer racist rape rapist retard retarded screw semen sex sexual sexually "
    "sexy shit slave slut sperm stupid suck suicide terrorist tit torture vagina virgin whore"
)
"""No form of these is offered as a wrong option."""
