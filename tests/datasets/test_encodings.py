"""A file that is written in its language's own encoding is read with no option."""

import pytest

from evalcore.datasets import read_table
from evalcore.records.files import Upload
from tests.support.tools import FAULTS

TEXTS = [
    (
        "cp1250",
        [
            "Jaka jest stolica Polski?,Warszawa",
            "Która rzeka przepływa przez Kraków?,Wisła",
            "Ile nóg ma pająk?,Osiem nóg",
        ],
    ),
    (
        "cp1250",
        [
            "Které město je hlavní?,Praha",
            "Která řeka teče přes Ústí?,Labe",
            "Kolik nohou má včela?,Šest",
        ],
    ),
    (
        "cp1250",
        [
            "Mi Magyarország fővárosa?,Budapest",
            "Melyik a legnagyobb tó?,Balaton",
            "Milyen színű a fű?,Zöld",
        ],
    ),
    (
        "cp1251",
        ["Какая столица России?,Москва", "Сколько ног у паука?,Восемь", "Какого цвета снег?,Белый"],
    ),
    (
        "cp1253",
        [
            "Ποια είναι η πρωτεύουσα της Ελλάδας;,Αθήνα",
            "Πόσα πόδια έχει η αράχνη;,Οκτώ",
            "Τι χρώμα έχει το χιόνι;,Λευκό",
        ],
    ),
    (
        "cp1254",
        [
            "Türkiye'nin başkenti neresidir?,Ankara",
            "Örümceğin kaç bacağı vardır?,Sekiz",
            "En büyük şehir hangisi?,İstanbul",
        ],
    ),
    (
        "cp1255",
        ["מה צבע השלג?,לבן", "כמה רגליים יש לעכביש?,שמונה", "איזה יום בא אחרי שבת?,יום ראשון"],
    ),
    ("cp1256", ["ما هي عاصمة مصر؟,القاهرة", "كم عدد أرجل العنكبوت؟,ثمانية", "ما لون الثلج؟,أبيض"]),
    (
        "cp1257",
        [
            "Kokia yra Lietuvos sostinė?,Vilnius",
            "Kiek kojų turi voras?,Aštuonias",
            "Kokios spalvos yra žolė?,Žalia",
        ],
    ),
    ("cp874", ["เมืองหลวงของประเทศไทยคืออะไร,กรุงเทพ", "แมงมุมมีกี่ขา,แปดขา", "หิมะมีสีอะไร,สีขาว"]),
    ("big5", ["臺灣最高的山是哪一座？,玉山", "蜘蛛有幾隻腳？,八隻", "雪是什麼顏色？,白色"]),
    (
        "cp932",
        ["日本の首都はどこですか？,東京", "クモの足は何本ですか？,八本", "雪は何色ですか？,白"],
    ),
    (
        "cp1252",
        [
            "Wie heißt die größte Stadt?,Berlin",
            "Wie viele Füße hat ein Käfer?,Sechs",
            "Welche Farbe hat Gras?,Grün",
        ],
    ),
    (
        "cp1252",
        [
            "Où se trouve la tour Eiffel ?,À Paris",
            "Quelle saison suit l'été ?,L'automne",
            "Qui a écrit Phèdre ?,Racine",
        ],
    ),
    ("cp1252", ["It’s “fine” – really,£5", "Who painted it?,Miró"]),
]


@pytest.mark.parametrize(("encoding", "lines"), TEXTS, ids=[encoding for encoding, _ in TEXTS])
def test_the_encoding_is_detected(encoding, lines):
    table = read_table(Upload("f.csv", "\n".join(["input,expected", *lines]).encode(encoding)))
    assert table.rows == [line.split(",") for line in lines]


def test_central_european_letters_survive():
    assert read_table(FAULTS / "cp1250.csv").values("expected") == ["Łódź", "Plzeň", "čeština"]
