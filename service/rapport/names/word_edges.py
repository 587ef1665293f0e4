"""Where a name may begin and end in case-folded text, with or without spaces between words."""

import regex

_LETTER = r"[\p{L}\p{M}\p{N}]"
_JOINER = r"[\-‐‑־'_·・]"
# Scripts that attach words to one another. A change of script is an edge there.
_ATTACHING = (r"\p{Han}", r"\p{Hiragana}", r"[\p{Katakana}ー]", r"\p{Hangul}", r"\p{Thai}")
_ANY_ATTACHING = f"[{''.join(_ATTACHING)}]"
_SPACED = rf"[{_LETTER}--{_ANY_ATTACHING}]"
# Lao, Khmer and Burmese mark no edges and we list none of their words, so any place may be one.
_UNMARKED = r"[\p{Lao}\p{Khmer}\p{Myanmar}]"

_INSIDE_WORD = regex.compile(
    "|".join(
        rf"(?<={letter}{_JOINER}{{0,3}})(?={_JOINER}{{0,3}}{letter})"
        for letter in (rf"[{_SPACED}--{_UNMARKED}]", *_ATTACHING)
    )
    + r"|(?=\p{M})|(?<=[\p{Hiragana}\p{Katakana}])(?=[子美江ー])",
    regex.V1,
)

# Inside a run of one script, only a word that leads up to a name or follows one makes an edge.
_LEADS_TO_NAME = regex.compile(
    r"""(?<=
        [叫是为為我做作成呼喊称稱用俺]|名字|名叫|昵称|暱稱
      | [はをもらどで]|から|これから|わたし|ぼく
      | ว่า|ชื่อ|ชื่อเล่น|ฉัน|ผม|เรา|หนู|คือ|เรียก|เป็น|คุณ|พี่|น้อง
      | (?:\b(?:ناد|تناد|يناد|ادع|سم|لقب|معروف|خاطب)\w{0,5}\ )ب
      | \b[بلوك]ـ | \bاسمي\ ل
      | \b(?:מוכר|מוכרת|ידוע|ידועה|אליי|אלי|אותי)\ [כב] | \b(?:שמי|שלי|לקרוא)\ ל
      | \b[בהוכלמש][\-־]
    )""",
    regex.VERBOSE,
)
_FOLLOWS_NAME = regex.compile(
    r"""
        [吧就啊呀啦哦喔了呢嘛吗嗎的也或和]|好了|即可|便可|可以|比较|比較|来自|來自|谢谢|謝謝|很高[兴興]
      | [様君]|と|って|で|だ|さん|ちゃん|くん|さま|が|に|を|は
      | ครับ|คับ|ค่ะ|คะ|นะ|จ้ะ|จ้า|จ๊ะ|ก็|ได้|เลย|เฉย|สิ|เถอะ|ดีกว่า|ด้วย|ยินดี|เอง
      | (?:님|씨)?(?:이?라고|입니다|이에요|예요|이?라는|으로)
      | (?:님|씨|이?야|이?요|이?다|이?고|이?라|인데요?|로|[은는이가을를아])\b
      | 's\b(?!') | --
    """,
    regex.VERBOSE,
)


def is_whole(text: str, start: int, end: int) -> bool:
    """Whether text[start:end] is one or more whole words, and so no part of a longer name."""
    return bool(
        (not _INSIDE_WORD.match(text, start) or _LEADS_TO_NAME.match(text, start))
        and (not _INSIDE_WORD.match(text, end) or _FOLLOWS_NAME.match(text, end))
    )
