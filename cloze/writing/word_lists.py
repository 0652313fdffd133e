"""English words that no library sorts as a teacher would."""

NEVER_BLANKED = (
    "a an the i not there here then now yes oh well please cannot one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty "
    "seventy eighty ninety hundred thousand million billion"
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

PARTICIPLE_ADJECTIVES = (
    "amazed amazing amused amusing annoyed annoying astonished astonishing bored boring challenging charming "
    "confused confusing crowded delighted depressed depressing determined disappointed disappointing discouraged "
    "disgusted disgusting embarrassed embarrassing encouraging excited exciting exhausted exhausting experienced "
    "fascinated fascinating frightened frightening frustrated frustrating impressed inspiring interested interesting "
    "pleased pleasing puzzled puzzling relaxed relaxing relieved satisfied satisfying scared shocked shocking "
    "surprised surprising terrified terrifying thrilled thrilling tired tiring worried worrying"
)
"""Everyday adjectives that the dictionaries list only as verbs."""

UNSUITABLE = (
    "abortion abuse anal anus arse ass bastard bitch bloody boob breast bum butt cock condom crap cum cunt damn "
    "damned dick drug drunk dumb erection erotic fag fuck fucking gay hell homosexual horny idiot incest jerk "
    "lesbian molest moron murder murderer naked negro nipple nude orgasm penis pimp piss porn pornography pregnant "
    "prick prostitute prostitution pussy queer racist rape rapist retard retarded screw semen sex sexual sexually "
    "sexy shit slave slut sperm stupid suck suicide terrorist tit torture vagina virgin whore "
    "black white colored fat urine"
)
"""No form of these is offered as a wrong option. Some are harmless until they stand before "man" or "people"."""
