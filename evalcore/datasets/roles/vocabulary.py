"""The words in headers that suggest a role. Whole usual names are in `header_names`."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INPUT = _words("input inputs prompt question query instruction problem stem frage pregunta")
VAGUE_INPUT = _words("message ticket email request task sentence text tweet post case")
PREDICTED = _words("predicted prediction predictions pred preds")
INSTRUCTION = _words("instruction instructions")
OUTPUT = _words(
    """output outputs response responses completion completions prediction predictions predicted
    pred preds generation generations generated gen actual reply replies answer answers ans resp
    resps sampled antwort ausgabe respuesta réponse"""
)
FILLER = _words("model llm ai text content raw full final the of from by for s is value")
"""Words that can stand beside an output's or a score's name, and do not tell models apart."""
EXTRACTED = _words("extracted parsed clean cleaned processed normalized normalised filtered letter")
EXPECTED = _words(
    """expected reference references ref gold golden gt truth groundtruth ideal target correct right
    true best desired official canonical standard approved accepted acceptable key matching should richtige
    erwartete correcta esperada attendue"""
)
EXPECTED_ALONE = _words("expected gold golden gt truth groundtruth ideal ref should")
"""The words that mean an expected answer even with no word such as "answer" beside them."""
ANSWER = OUTPUT | _words("label labels solution result option choice class summary translation")
WRONG = _words("incorrect wrong distractor distractors false not")
OPTION = _words("option options choice choices opt op endings ending alternatives")
CONTEXT = _words(
    """context contexts passage passages paragraph paragraphs document documents docs article story
    premise background knowledge chunks retrieved excerpt excerpts snippet snippets transcript
    scenario kontext contexto contexte"""
)
ERROR = _words("error errors exception")

ABOUT = _words(
    """token tokens time timestamp ms latency length len id ids type types format cost confidence
    prob probs probability logprob logprobs count status date index indexes indices idx position
    offset start end span number num no nr url urls link category language lang template version
    name hash words chars size level difficulty tag tags metadata meta role at file path title fn fns"""
)
"""Words that make a name such as "output_tokens" a fact about a text, and not the text."""
REMARK = _words(
    """note notes comment comments description explanation explanations rationale reason reasons
    reasoning thinking thought thoughts cot justification critique critiques feedback analysis review hint
    why evidence support supporting facts source sources citation citations keywords rubric criteria
    topic subject test tests judge judgment judgement evaluation eval lecture"""
)
"""Words for a text that may read like a model's answer, and is not one."""

SCORE = _words(
    """score scores rating ratings rated grade graded mark marks stars points accuracy acc accurate
    correct iscorrect correctness pass passed passes fail success verdict outcome match em f1 bleu
    rouge rougel bertscore meteor chrf comet precision recall similarity relevance relevancy
    relevant faithfulness faithful groundedness grounded helpfulness helpful coherence consistency
    fluency completeness conciseness clarity quality factuality truthfulness honesty harmlessness
    harmfulness safety toxicity toxic hallucination hallucinated bias overall reward win winner won
    rank perplexity wer cer solved resolved acceptable factual bewertung punkte puntuación"""
)
VAGUE_SCORE = _words(
    "result label judge judgment judgement eval evaluation good ok valid metric feedback"
)
"""Words that mean a score only if the cells and the neighbouring columns agree."""
NOT_SCORE = _words(
    """difficulty level confidence priority max maximum min possible threshold weight count length
    len token tokens id index idx year number num temperature seed turn round trial repeat epoch
    sample split fold version retrieval time cost order agreement complexity verbosity latency duration
    elapsed ms seconds usd price exception"""
)
PERSON = _words(
    """human humans annotator annotators rater raters reviewer expert experts manual sme people
    person my user thumbs crowd turker labeler labeller"""
)
CHOICE = _words("winner preference preferred vote choice better best chosen pick label verdict")
LATENCY = _words("latency time duration elapsed runtime ms seconds secs sec")
COST = _words("cost usd")

MODEL_COLUMN = _words(
    """mode sys system variant llm provider engine agent assistant chatbot bot method approach config
    configuration experiment pipeline setting condition candidate arm deployment checkpoint modell
    modelo modèle retriever strategy version"""
)
"""Words for a column that names each row's model, if a case appears under several of its values."""
VARIANT = MODEL_COLUMN | _words("temperature temp template prompt shots shot effort technique")
REPEAT = _words("trial sample repeat repetition rep epoch seed attempt iteration run replicate")

_MODEL_NAME = re.compile(
    r"\b(?:(?:chat)?gpt|claude|opus|sonnet|haiku|gemini|gemma|bard|palm|\w*llama|mi[sx]tral|qwen"
    r"|deepseek|grok|vicuna|alpaca|falcon|cohere|copilot|openai|anthropic|davinci|kimi|glm|olmo"
    r"|bloom|pythia|zephyr|granite|nemotron|flan|smollm|(?:ro|de|distil)?berta?)(?![a-z]{2})"
    r"|\b(?:phi ?\d|o[134]\b|t5\b|\d+b\b)"
)
_CONTENDER = re.compile(
    r"(?:(?:model|system|(?:chat)?bot|llm|assistant|variant|version|prompt|agent|candidate)"
    r" ?(?:[a-h]|v?\d+)|v\d+)(?: \d+)?(?: (?:old|new|current|baseline))?"
    r"|baseline|candidate|challenger|ours|theirs|fine ?tuned(?: model)?"
    r"|(?:base|old|new|current) (?:model|(?:chat)?bot|prompt)"
)


def names_a_model(text: str) -> bool:
    """Whether a header or a cell names a well-known model, or a side such as "Model A"."""
    spaced = re.sub(r"[\W_]+", " ", text.casefold()).strip()
    return bool(_MODEL_NAME.search(spaced) or _CONTENDER.fullmatch(spaced))


_SOMEBODYS_GRADE = re.compile(r"(\w+)['’]s (?:grade|rating|verdict|mark)s?\b")
_NOT_SOMEBODY = _words("model llm ai bot chatbot assistant agent system judge grader tool student")


def grader_named_in(header: str) -> str | None:
    """The person in a header such as "Maria's grade", in lower case, or None if it names nobody."""
    found = _SOMEBODYS_GRADE.match(header.strip().casefold())
    if found is None or found[1] in _NOT_SOMEBODY or names_a_model(found[1]):
        return None
    return found[1]


_KNOWN = (
    OUTPUT | SCORE | CONTEXT | ERROR | OPTION | PERSON | WRONG | _words("model latency cost sol")
)
_WHOLE_WORDS = _KNOWN | EXPECTED | REMARK | ABOUT | _words("gene wine")
"""The words that only look like a known one with a letter after it, as "note" does."""
_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WITH_ENDING = re.compile(r"([^\W\d]+?)(\d+|[a-e])")


def split_words(header: str) -> tuple[str, ...]:
    """Split a header into words in lower case, also in "modelOutput", "score2" and "outputb"."""
    words: list[str] = []
    for word in re.findall(
        r"[^\W_]+", _CAMEL_CASE.sub(" ", header).casefold().replace("#", " number ")
    ):
        ending = _WITH_ENDING.fullmatch(word)
        if ending and word not in _WHOLE_WORDS and ending[1] in _KNOWN:
            words += ending.groups()
        elif word.startswith("model") and word[5:] in OUTPUT:
            words += ["model", word[5:]]
        else:
            words.append(word)
    return tuple(words)
