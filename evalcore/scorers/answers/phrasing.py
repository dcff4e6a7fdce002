"""The words with which outputs state, conclude, take back or decline an answer."""

import re


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.MULTILINE)


_COLON = r"[*_\"' ]{0,4}:"
_IS = r"(?:is|are|(?:would|should|must|will|has to|seems to|appears to) be)\b"
_HEDGE = r"(?:,? (?:here|then|therefore|thus|now|clearly|really),?)?"
_ABOUT = r"(?: (?:to|for) (?:\"[^\"\n]{1,200}\"|[^.:\n\"]){1,200}?)?"
_BEST = r"\b(?:correct|right|best|final|closest|(?:most )?(?:likely|appropriate|accurate))"


def _marker(noun: str, verb: str, adjectives: str = "") -> re.Pattern[str]:
    """The noun, perhaps an adjective, and then the verb or a colon."""
    adjective = f"(?: (?:{adjectives}))?" if adjectives else ""
    return _pattern(rf"{noun}{adjective}(?: (?:{verb})(?!\w)|{_COLON})")


MARKERS: dict[str, re.Pattern[str]] = {
    "answer": _pattern(
        rf"answers?(?: choice)?(?:{_COLON}| ?=| -(?= )|(?<=my answer) to\b(?! th| your)"
        rf"|[*_]*{_ABOUT}{_HEDGE} {_IS})"
        r"|(?:^(?=(?-i:A))|(?<=[#*] )|(?<=\*)|(?<=final ))answer[*_]*$"
    ),
    "option": _pattern(rf"{_BEST} options?(?:{_COLON}|{_HEDGE} {_IS})"),
    "choice": _pattern(rf"(?:{_BEST}|\bmy) choices?(?:{_COLON}|{_HEDGE} {_IS})"),
    "result": _pattern(rf"\b(?:correct|final) result{_HEDGE} {_IS}"),
    "####": _pattern(r"^#### ?(?=[-$]?\d[\d,./]*$)"),
    "\na:": _pattern(r"^A: ?(?=(?:[-$]?\.?\d[^\n]{0,40}|yes\.?|no\.?|true\.?|false\.?)\Z)"),
    "antwort": _marker("antwort", "ist|lautet"),
    "antwoord": _marker("antwoord", "is|luidt"),
    "réponse": _marker("réponse", "est", "correcte|finale"),
    "respuesta": _marker("respuesta", "es", "correcta|final"),
    "resposta": _marker("resposta", "é", "correta|certa|final"),
    "risposta": _marker("risposta", "è", "corretta|giusta|finale"),
    "svar": _marker(r"\bsvar(?:et)?", "är|er"),
    "odpowiedź": _marker("odpowiedź", "to|brzmi"),
    "jawaban": _marker("jawaban(?:nya)?", "adalah", "yang benar|akhir"),
    "cevap": _pattern(r"cevap:|doğru cevap\b"),
    "đáp án": _marker("đáp án", "là", "đúng"),
    "trả lời": _marker("trả lời", "là", "đúng"),
    "ответ": _marker("ответ", "-|это"),
    "відповідь": _marker("відповідь", "-|це"),
    "الإجابة": _marker("الإجابة", "هي", "الصحيحة|النهائية"),
    "الجواب": _marker("الجواب", "هو", "الصحيح|النهائي"),
    "उत्तर": _pattern(r"उत्तर(?: है|:| (?=\S+ है))"),
    "คำตอบ": _pattern("คำตอบ(?:ที่ถูกต้อง|สุดท้าย)? ?(?:คือ|:)"),
    "答": _pattern(
        r"答案(?:应该|應該|应|應|就)?[是为為选選]|答[案え]?[*】]{0,2}:|答案】|答[え案]?は、?"
    ),
    "正解": _pattern("正解(?:は、?|:)"),
    "选": _pattern(r"(?:故|所以|因此|应|应该|答案),?选择?|正确的?选项[是为:]"),
    "답": _pattern("답(?:은|:)"),
}
"""What comes right before a stated answer. A pattern is tried only on a text that holds its key."""
MOST_CHARS_BEFORE_KEY = 40
"""No marker starts further before its key, so the search for it begins there."""

ANSWER_BEFORE = _pattern(
    r" (?:is|would be|must be) (?:the|my|our) (?:(?:correct|right|best|final) )?answer\b(?! to| for)"
    r"| is the (?:correct|right|best) (?:option|choice)\b"
)
"""What comes right after a stated answer."""
ANSWER_BEFORE_KEYS = ("is the ", "be the ", " is my ")

_LABEL_FIELDS = "label|category|class|classification|sentiment|verdict|intent|prediction|decision"
ANSWER_FIELDS = (
    "finalanswer",
    "answer",
    "choice",
    *_LABEL_FIELDS.split("|"),
    "result",
    "completion",
)
"""The keys of a JSON reply that hold its answer, best first."""
OPENING_FIELD = _pattern(rf"\A[\W_]{{0,8}}(?:{_LABEL_FIELDS}){_COLON}")
CLOSING_FIELD = _pattern(
    rf"^[#*_ -]{{0,8}}(?:final )?(?:{_LABEL_FIELDS}|result|output|conclusion){_COLON}"
)

FILLER = _pattern(
    r"\A(?:[\s:,]|\*+(?=[\s:])|(?<=:)\*+|(?:therefore|thus|clearly|simply|indeed|definitely"
    r"|probably|likely|actually|still|as follows|also|donc|daher|somit)\b(?=[,:]| (?-i:[^a-z]))){0,40}"
)
"""What may stand between a marker and its answer."""

COMMENT = _pattern(
    r"(?:not|based|rounded|expressed|given|derived|consistent|supported|reasonable|obtained|found"
    r"|straightforward|unchanged|the same|in (?:dollars|the form|terms|simplest)|one of)\b"
)
"""A remark about the answer, and not the answer itself."""
POINTS_BACK = _pattern(r"\b(?:this|that|your|previous|earlier|wrong|incorrect|tempting) \Z")
SUPPOSES = _pattern(
    r"\b(?:if|whether|suppose|assuming|otherwise|(?:might|may|could) (?:think|say|assume|guess)"
    r"|mistake|tempting|initially|at first|thought)\b"
)
"""Makes a statement a supposition, which counts only if the output ends with it."""

OTHER_CASE = _pattern(r"\A\W{0,4}(?:(?:in|for|with|on) (?:an?|any other|other)|without|had|were) ")
"""Opens a sentence that says what the answer would be to another question."""
CONDITION = _pattern(r"\b(?:if|unless|had (?:it|we|you|they|the))\b")

TAKES_BACK = _pattern(
    r"\b(?:(?:wait|actually|hmm|oh|oops)[,.! -]+(?:no\b(?! \w)|(?:that|this)(?:'s| is) "
    r"(?:wrong|not right|incorrect)|i (?:made|mis))|no,? wait|correction:|scratch that"
    r"|i made an? (?:mistake|error)|on (?:second thought|reflection)|let me correct|oops(?=[,.!])|my mistake"
    r"|sorry(?: about that|, i meant)|i was wrong|i stand corrected|i mis(?:read|counted|calculated))"
)
TAKES_BACK_KEYS = (
    "wait|actually|hmm|oh,|oops|correct|scratch|i made|second thought|reflection|my mis|sorry|i mis"
    "|i was wrong"
).split("|")
RECONSIDERS = _pattern(r"(?:^|(?<=[.!?] ))\W{0,3}(?:but )?(?:wait|actually|hmm|hold on)\b")
"""After a stated answer, it opens a second look, which may or may not change the answer."""
CONFIRMS = _pattern(
    r"\b(?:yes|confirm\w*|checks out|(?:is|'s|was) (?:correct|right)|matches|consistent|stands)\b|[✓✔]"
)

NEXT_QUESTION = re.compile(r"\n\n(?:Q|Question|Problem):")
"""A base model that has answered may go on to invent the next example."""

OPENS_CONCLUSION = _pattern(
    r"\A\W{0,4}(?:so|therefore|thus|hence|overall|finally|altogether|in (?:total|all|conclusion"
    r"|short|summary)|consequently|that (?:means|makes|gives|leaves)|this (?:means|gives|leaves)"
    r"|also(?= (?:ist|sind|hat))|daher|somit|donc|ainsi|por (?:lo )?tanto|portanto|quindi)\b"
    r"|\A(?:所以|因此|故|したがって|よって|따라서)"
)
CONCLUDES = _pattern(r"\b(?:so|therefore|thus|hence),? (?=[^,]*\Z)|\b(?:in total|altogether)\b")
CONCLUDES_KEYS = ("so ", "so,", "therefore", "thus", "hence", "in total", "altogether")
"""Every match of a pattern holds one of its keys, which are much quicker to look for."""
ASIDE = _pattern(
    r"\A\W{0,4}(?:(?:double[- ])?check(?:ing)?|to (?:check|verify|confirm)|verif\w+|note|for example"
    r"|remember(?= that|[,:])|keep in mind"
    r"|let me know|let(?:'s| me) (?:double-)?(?:check|verify)|i hope|hope th"
    r"|feel free|if you (?:have|need|want|would)"
    r"|would you like|do you want|is there anything|happy to help|sources?:|references?:)"
    r"|\A\W{0,4}(?:sure|certainly|of course|okay|ok|done|(?:great|good) question|thanks?|thank you)"
    r"\W*\Z|\A[^\w()\[\]{}<>]*\Z|\A(?:\w+ ){0,3}\w+, (?:huh|right)\?"
    r"|\A(?:(?:could|can) you|want me to|(?:shall|should) i)\b"
)
"""A sentence that neither works towards the answer nor gives it."""

SECTION_HEADING = _pattern(
    r"^(?:#+ \**|\*\*)(?:analysis|reasoning|explanation|solution|approach|evaluation|breakdown|steps"
    r"|summary|verdict|conclusion|result)[*: ]*$"
)

DECLINES = _pattern(
    r"\b(?:i (?:can ?not|can't|couldn't|am unable|do not know|don't know|have no idea)|i'm unable"
    r"|(?:not|n't) (?:sure|(?:have )?enough info|possible to (?:say|tell|determine)|among|in the options)"
    r"|(?:can ?not|can't) be (?:determined|answered|solved|known)|no ?(?:one|body) knows"
    r"|insufficient (?:information|data)|none of (?:the|these)|impossible to (?:say|tell|determine))"
)
DECLINES_KEYS = ("not", "n't", "unable", "no idea", "knows", "insufficient", "none", "impossible")
ONLY_DECLINES = _pattern(
    r"\A\W*(?:n/a|unknown|unclear|undetermined|uncertain|maybe|perhaps|none|neither|empty"
    r"|it depends)\W*\Z"
)

LINKING_VERB = (
    r"(?:\b(?:is|are|was|were|be|equals?|called|named|evaluates? to|simplif(?:y|ies) to|known as"
    r"|classified as|ist|sind|lautet|est|sont|es|son|é)\b|(?:(?<=\b[Ii]t)|(?<=\b[Tt]hat))'s\b"
    r"|(?<!\d):|:(?!\d\d)|[=→≈是为為は]|->|=>|คือ)"
)
"""What links a subject to the answer in a sentence."""
SMALL_MODIFIERS = (
    r"(?:(?:the|an?|called|named|in|by|as|\w+ly|most|very|overall|indeed|therefore|thus|quite) )*"
)
"""The words that may stand between a linking verb and the answer."""
COMPLEMENT = re.compile(rf"{LINKING_VERB} ?{SMALL_MODIFIERS}\"?([^,;(\"]*)", re.IGNORECASE)
"""A linking verb, with what the sentence says that its subject is as the first group."""

ARTICLE = re.compile(r"\A(?:the|an?|mount|mt\.?) (?=\S)", re.IGNORECASE)
ASKS_FOR_PERSON = re.compile(
    r"\b(?:who|whose|author|writer|person|president|scientist|artist|painter|composer|actor"
    r"|wer|qui|quién|quem|chi)\b",
    re.IGNORECASE,
)

FUNCTION_WORDS = frozenset(
    """a an the of in on at to for from by with as into about and or but if than that this these
    those it its i you he she we they me my your his her our their them is are was were be been am
    do does did have has had can could will would should must may might not no what which who whom
    whose when where why how there so then also each per s der die das den dem ein eine und ist
    sind von zu im le la les un une et est de du des el los las y es en del que""".split()
)
