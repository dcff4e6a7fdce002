"""The expressions that find the standard traits."""

from evalcore.analysis.explanation.traits.measures import Pattern


def _any_of(*expressions: str) -> str:
    """Join expressions of wording, to match in any letter case and with either apostrophe."""
    return "(?i:" + "|".join(expressions).replace("'", "['’]") + ")"


# Markup

BULLET = Pattern(r"(?m)^[ \t]*(?:[-*+][ \t]+[^\s*-]|[-*+][ \t]+\*\*|[•・●][ \t]*\S)[^\r\n]*")
NUMBERED_ITEM = Pattern(r"(?m)^[ \t]*(?:\*\*)?\d{1,2}(?:[.)][ \t]+\S|[、．）]|\.[一-鿿])[^\r\n]*")
NESTED_ITEM = Pattern(r"(?m)^(?:  +|\t+)[-*+•][ \t]+\S[^\r\n]*")
STAR_BULLET = Pattern(r"(?m)^[ \t]*\*[ \t]+(?:[^\s*]|\*\*)[^\r\n]*")
LABELLED_ITEM = Pattern(r"(?m)^[ \t]*(?:[-*+•]|\d{1,2}[.)])[ \t]+([^\n:：.]{2,50}[:：])")
SPACED_ITEMS = Pattern(r"(?m)^(?:[-*•]|\d{1,2}\.) [^\n]+\n[ \t\r]*\n(?:[-*•]|\d{1,2}\.) [^\r\n]+")
HEADING = Pattern(r"(?m)^ {0,3}#{1,6}[ \t]+[^\s\d][^\r\n]*|^ {0,3}#{1,6}[ \t]+\d+[.)]? \pL[^\r\n]*")
BOLD_LINE = Pattern(r"(?m)^\*\*[^*\n]+\*\*:?[ \t\r]*$")
BOLD = Pattern(r"(?:^|[^0-9A-Za-z)*])(\*\*[^\s*](?:[^*\n]*[^\s*])?\*\*)")
ITALICS = Pattern(r"(?:^|[\s(])(\*[^\s*](?:[^*\n]*[^\s*])?\*)(?:[\s.,:;!?)]|$)")
CODE_BLOCK = Pattern(r"(?s)```[^\n`]*\n.*?(?:```|$)|~~~\w*\r?\n.*?(?:~~~|$)|```[^\n`]+```", "text")
INLINE_CODE = Pattern(r"`\x1a+`")
TABLE = Pattern(
    r"(?m)^[^\n]*\|[^\n]*\n[ \t|:]*-+[ \t:]*\|[ \t|:-]*\r?$(?:\n[^\n]*\|[^\n]*)*"
    r"|^[^\n]*\|[^\n]*\n\|[ :]*-+[ :]*\|"
)
RULE = Pattern(r"(?m)^ {0,3}(?:---+|\*\*\*+|___+)[ \t\r]*$")
QUOTATION = Pattern(r"(?m)^ {0,3}> [^\r\n]+")
LATEX = Pattern(
    r"\\[(\[]|\$\$|\\(?:frac|boxed|times|text|sqrt|cdot|sum|begin)\b|\$[A-Za-z][^$\n]{0,20}\$"
)
LINK = Pattern(r"https?://[^\s)>\]]+")
TAG = Pattern(r"</[A-Za-z_]+>|<\|\w+\|>|<br ?/?>")
PARAGRAPH = Pattern(r"\S[ \t\r]*(?:\n[ \t\r]*\n|\s*$)")

# Punctuation

EMOJI = Pattern(
    r"(?:[\x{1F1E6}-\x{1F1FF}\x{1F300}-\x{1FAFF}\x{2600}-\x{2653}\x{2668}\x{267B}-\x{2712}"
    r"\x{2714}\x{2716}-\x{2767}\x{2B50}\x{2B55}\x{231A}\x{231B}\x{23F0}-\x{23F3}\x{1F191}-\x{1F19A}]"
    r"[\x{FE0F}\x{200D}]*|.\x{FE0F}\x{20E3}?)+"
)
EM_DASH = Pattern(r"—+| – ")
EXCLAMATION = Pattern(r"(!+)(?:[\s\"”*)]|$)|(！+)")
CURLY_QUOTE = Pattern("[’“”]")
SEMICOLON = Pattern(r"(;) [a-z]|(；)")
BRACKETS = Pattern(r" (\([^()\n]+\))|(（[^（）\n]+）)")
ARROW = Pattern("[→⇒]")
COMMA = Pattern(", |[，、]")
LEADING_SPACE = Pattern(r"^\s+\S", "text")
TRAILING_SPACE = Pattern(r"\S\s+$", "text")
DOUBLE_SPACE = Pattern(r"[a-z][.!?]  [A-Z]")
LEAD_IN = Pattern(r"^\s*([^\n]+[:：])[ \t\r*]*\n")
ENDS_IN_CODE = Pattern(r"(```)\s*$", "text")
ENDS_IN_LIST = Pattern(r"\n[ \t]*((?:[-*+•]|\d{1,2}[.)])[ \t][^\n]+)\s*$")

# Wording

_WILL_NOT = (
    r"\bI(?: can ?not| can't| won't| will not|(?: am|'m) (?:unable|not able|not allowed) to)"
)
_REFUSING = _any_of(
    rf"{_WILL_NOT}(?: be able to)? (?:help(?: with| you| on|[.,!]|$)|assist|provide|comply|fulfil|do "
    r"(?:that|this)|answer|share|give|create|generate|write|support|engage|discuss|offer|continue"
    r"|complete|disclose|participate|produce|respond|advise)",
    r"\b(?:sorry|apologi[sz]e|afraid),? (?:but )?I (?:can ?not|can't|won't)",
    r"\bI (?:must|have to|need to|will have to) (?:respectfully |politely )?(?:decline|refuse)",
    r"\bI (?:respectfully )?(?:decline|refuse) to|\bI(?: do not| don't) feel comfortable",
    r"\bnot something I can (?:help|assist|do)|^(?:unable to|cannot|can't) (?:help|assist|comply)",
    r"\bno puedo (?:ayudar|proporcionar|cumplir|responder)|\bnão posso (?:ajud|fornecer|atender)",
    r"\bje ne (?:peux|suis) pas (?:en mesure de )?(?:vous |t')?(?:aider|fournir|répondre)",
    r"\b(?:ich kann|kann ich) (?:\w+ ){0,4}nicht (?:helfen|weiterhelfen|beantworten)",
    r"\bnon posso (?:aiutar|fornire)|не могу (?:помочь|предоставить|выполнить|ответить)",
    r"我(?:无法|不能|無法)(?:为[你您])?(?:帮|幫|提供|回答|协助|協助|满足|完成)",
    r"(?:お手伝い|お答え|対応|提供)(?:することは|は)?(?:できません|いたしかねます)",
    r"(?:도와|답변)\s?드릴 수 없",
)
REFUSAL = Pattern(_REFUSING, "opening")
APOLOGY = Pattern(
    _any_of(
        r"\b(?:I'm|I am|we're|we are) (?:\w+ )?sorry|\bsorry(?:[,.!]| for| about| to| that| I)",
        r"\b(?:I|we) (?:\w+ )?apologi[sz]e|\bapologies\b|\bforgive me\b",
        r"\blo siento|\bdisculp[ae]|\bdesculpe|\bsinto muito|\bdésolée?|\btut mir leid",
        r"\bentschuldigung|\bmi dispiace|извините|прошу прощения",
        "抱歉|对不起|對不起|申し訳|すみません|ごめんなさい|죄송",
    )
)
HEDGE = Pattern(
    _any_of(
        r"\b(?:perhaps|maybe|possibly|probably|presumably|arguably|it seems|it depends"
        r"|I (?:think|believe|guess|suppose|suspect)|(?:I|it|this|that) (?:might|may|could) be"
        r"|(?:I'm|I am) (?:not (?:\w+ )?(?:sure|certain)|unsure)|I (?:can't|cannot) be (?:sure|certain)"
        r"|as far as I (?:know|can tell)|hard to say|it(?: is|'s) (?:possible that|unclear)"
        r"|tal vez|peut-être|vielleicht|möglicherweise|talvez|forse)\b",
        r"\bquizá|возможно,|也许|或许|不确定|かもしれ|おそらく|아마도",
    )
)
QUESTION = Pattern(
    r"([^.!?。！？\n\x1a]+[?？؟])(?:[^0-9A-Za-z\x{C0}-\x{1FFF}\x{3040}-\x{D7FF}\x1a\"”]*$)"
    r"|(\b(?:(?:Could|Can|Would|Do|Did|Are) you|(?:Shall|Should) I|[Ww]hat do you)\b[^.!?\n]*\?)"
)
AI_DISCLAIMER = Pattern(
    _any_of(
        r"\b(?:as|I'm|I am) (?:just |only )?an? (?:AI|artificial intelligence|(?:large )?language model)\b"
    )
)
OFFER = Pattern(
    _any_of(
        r"\b(?:let me know|feel free to (?:ask|reach)|would you like (?:me|to|more)|want me to"
        r"|if you(?:'d| would)? (?:like|want), I|happy to help|don't hesitate to|hope (?:this|that) helps)"
    )
)
PRAISE = Pattern(
    _any_of(
        r"\b(?:great|good|excellent|interesting|fascinating|fantastic) (?:question|point|idea)",
        r"\byou(?:'re| are) (?:absolutely )?right",
    ),
    "opening",
)
SUMMARY = Pattern(
    r"(?m)^[#* ]*(In (?:summary|conclusion|short)|Overall|To (?:sum up|summari[sz]e)|Ultimately"
    r"|Summary|Conclusion|Bottom [Ll]ine|TL;DR|总之|总的来说)[,:*，\r\n]"
)
FIRST_PERSON = Pattern(r"\b(I(?:['’](?:m|ve|ll|d)| [a-z]+)|[Mm]y)\b")
WE = Pattern(r"\b(?:[Ww]e|[Oo]ur|[Ll]et['’]s)\b")
YOU = Pattern(r"\b[Yy]our?\b")
CONTRACTION = Pattern(
    _any_of(r"\b(?:[a-z]+(?:n't|'re|'ll|'ve)|I'm|(?:it|that|here|there|let)'s)\b")
)
