"""The grammatical cases in which people say a name: "зови меня Аней" for "Аня".

A shared Snowball stem is needed but is not enough, since stemmers also join Ann with Anna and
Александр with Александра. The word must also end as a case of that name would, and a language
written in Latin letters must show itself in the message.
"""

import re
from dataclasses import dataclass

import Stemmer  # type: ignore[import-not-found]


@dataclass(frozen=True)
class _Language:
    stemmer: str
    cue: re.Pattern[str]
    # A pattern for the end of a name, and the endings that replace it.
    endings: tuple[tuple[re.Pattern[str], list[str]], ...]


def _language(stemmer: str, cue: str, endings: dict[str, str]) -> _Language:
    compiled = tuple((re.compile(f"{end}$"), cases.split()) for end, cases in endings.items())
    return _Language(stemmer, re.compile(cue), compiled)


_CONSONANT = "(?<=[bcčdfghjklłmnprřsštvwzž])"
_LANGUAGES = (
    _language(
        "russian",
        "[а-я]",
        {
            "а": "ой ою ей ею у е ы",
            "я": "ей ею ю е и",
            "ь": "ем ью ю",
            "й": "ем ю",
            "(?<=[бвгдзклмнпрстфх])": "ом у",
            "(?<=[жцчшщ])": "ем ом",
            "(?<=[оеи][вн])": "ым",
            "ая": "ой",
            "[иы]й": "им ым",
        },
    ),
    _language("greek", "[α-ω]", {"οσ": "ο ε", "όσ": "ό", "ησ": "η", "ήσ": "ή", "ασ": "α"}),
    _language(
        "polish",
        r"\b(?:mów|mówcie|mówią|nazywaj|nazywajcie|nazywają|zwracaj)\b",
        {"a": "ą o u ę", "ek": "kiem ku", _CONSONANT: "em iem ie u"},
    ),
    _language(
        "czech",
        r"\b(?:říkej|říkejte|říkají|oslovuj|oslovujte)\b",
        {"a": "o ou", "ek": "ku", _CONSONANT: "e i u em"},
    ),
    _language(
        "serbian", r"\b(?:zovi|zovite|zovu) me\b", {"a": "om", "o": "om", _CONSONANT: "om em"}
    ),
    _language(
        "finnish", r"\b(?:kutsu|kutsua|kutsukaa|kutsutaan|sano|sanoa|sanotaan)\b", {"": "ksi iksi"}
    ),
    _language(
        "hungarian",
        r"\b(?:hívj|hívjon|hívnak|hívhatsz|szólits|szólíts|szólítson)\b",
        {"": "nak nek", "a": "ának", "e": "ének"},
    ),
    _language(
        "lithuanian", r"\bvadin(?:k|kite|a|ti)\b", {"as": "u", "(?:is|ius)": "iu iumi", "ė": "e"}
    ),
)
_ANY_CUE = re.compile("|".join(language.cue.pattern for language in _LANGUAGES))


def case_forms(words: list[str], message: str) -> list[set[str]]:
    """Give each word of a name with the forms it may take in this message, all case-folded."""
    forms = [{word} for word in words]
    if not _ANY_CUE.search(message):
        return forms
    for language in _LANGUAGES:
        if language.cue.search(message):
            stemmer = Stemmer.Stemmer(language.stemmer, 0)
            for word, choices in zip(words, forms, strict=True):
                choices.update(_inflect(word, language, stemmer))
    return forms


def _inflect(word: str, language: _Language, stemmer: Stemmer.Stemmer) -> list[str]:
    forms = []
    for end, cases in language.endings:
        found = end.search(word)
        if found and found.start() >= 2:
            root = word[: found.start()]
            # Stemmers cut some names too deep (Иван to "ива") and their cases right ("иван").
            stems = {stemmer.stemWord(word), word, root}
            forms += [root + case for case in cases if stemmer.stemWord(root + case) in stems]
    return forms
