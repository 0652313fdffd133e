"""English function words, in the classes that a teacher would put them in."""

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
