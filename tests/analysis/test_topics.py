"""Topics that are found in the inputs alone, and tested as slices."""

import csv
import json
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.topics import questions, rates
from evalcore.analysis.compare import values_on
from evalcore.analysis.explanation import topics as topics_module
from evalcore.analysis.explanation.records import Explanation
from evalcore.analysis.explanation.topic_groups import group_texts
from evalcore.analysis.explanation.topics import find_topics, topic_cases
from evalcore.analysis.slices import CaseGroup, case_groups, find_slices
from evalcore.records.errors import EvalcoreError
from evalcore.reports.tables.topics import topics_table
from tests.support.voting import stored_runs

TEXTS, LABELS = questions(subjects=4, cases=200)


def runs_with_loss(workspace, texts=TEXTS, labels=LABELS):
    """The new model gets every question on refunds wrong, and the old one gets all right."""
    rows = [
        {"input": text, "expected": "1", "old": "1", "new": "2" if label == "refunds" else "1"}
        for text, label in zip(texts, labels, strict=True)
    ]
    return stored_runs(workspace, rows, scorers=["exact"])


def topics_of(workspace, a, b):
    pairing = workspace.analysis.pairings.of(a, b)
    return find_topics(pairing, values_on(pairing, None)).topics


def purity(texts, labels):
    grouped = group_texts(texts)
    labels = np.array(labels)
    counts = [Counter(labels[grouped.numbers == n]) for n in range(len(grouped.names))]
    return sum(max(count.values()) for count in counts) / len(texts)


def test_a_loss_in_one_topic_is_flagged_named_and_opened(workspace):
    a, b = runs_with_loss(workspace)
    topics = topics_of(workspace, a, b)
    [loss] = [topic for topic in topics if topic.flagged]
    assert len(topics) == 4
    assert loss.name.startswith("refund")
    assert (loss.cases, loss.difference) == (LABELS.count("refunds"), -1)
    assert loss.differs_from_rest
    found = topic_cases(workspace.analysis.pairings.of(a, b), loss.key)
    assert {LABELS[position] for position in found.positions} == {"refunds"}
    assert found.sample_size is None
    with pytest.raises(EvalcoreError, match="no topic “tennis”"):
        topic_cases(workspace.analysis.pairings.of(a, b), "topic:tennis")
    turned = topics_of(workspace, b, a)
    assert [(t.key, -t.difference) for t in turned] == [(t.key, t.difference) for t in topics]


def test_topics_share_one_correction_with_the_other_slices(workspace):
    pairing = workspace.analysis.pairings.of(*runs_with_loss(workspace))
    values = values_on(pairing, None)
    topics = find_topics(pairing, values).topics
    groups = [
        CaseGroup("topic", t.name, np.isin(range(200), topic_cases(pairing, t.key).positions))
        for t in topics
    ]
    slices = find_slices(values, groups + case_groups(pairing))
    assert len(slices) > len(topics)
    assert [t.p_adjusted for t in topics] == [min(1, 3 * s.p_adjusted) for s in slices[:4]]


def test_related_cases_and_copies_of_a_question_are_not_counted_as_evidence(workspace):
    pairing = workspace.analysis.pairings.of(*runs_with_loss(workspace))
    values = values_on(pairing, None)
    two_for_each_subject = np.unique(LABELS, return_inverse=True)[1] * 2 + np.arange(200) % 2
    for related in ("clusters", "questions"):
        found = find_topics(pairing, replace(values, **{related: two_for_each_subject}))
        assert not any(topic.flagged for topic in found.topics)


def test_many_cases_are_grouped_in_a_stated_sample(workspace, monkeypatch):
    monkeypatch.setattr(topics_module, "MAX_CASES", 120)
    pairing = workspace.analysis.pairings.of(*runs_with_loss(workspace))
    found = find_topics(pairing, None)
    assert found.cases_read == sum(topic.cases for topic in found.topics) == 120
    assert all(topic.difference is None and not topic.flagged for topic in found.topics)
    assert topic_cases(pairing, found.topics[0].key).sample_size == 120


def test_the_table_has_figures_only_with_a_comparison(workspace):
    a, b = runs_with_loss(workspace)
    explanation = Explanation.model_construct(topics=topics_of(workspace, a, b))
    assert topics_table(explanation, None).header == ["Topic", "Cases"]
    table = topics_table(explanation, workspace.analysis.compare(a, b))
    [row] = [row for row in table.rows if row[0].startswith("refund")]
    assert row[2:4] == ["100.0%", "0.0%"]
    assert row[-1] == "real, and unlike the rest"


def test_a_conversation_is_grouped_by_what_the_user_says(workspace):
    personas = ["You are a pirate captain with a parrot.", "You are a solemn royal butler."]
    talks = [
        json.dumps([{"role": "system", "content": personas[n % 2]}, {"role": "user", "content": t}])
        for n, t in enumerate(TEXTS)
    ]
    topics = topics_of(workspace, *runs_with_loss(workspace, talks))
    assert {topic.name for topic in topics} == set(group_texts(TEXTS).names)


@pytest.mark.parametrize("subjects", [3, 6, 10])
def test_the_number_of_topics_comes_from_the_data(subjects):
    texts, labels = questions(subjects, 400)
    assert len(group_texts(texts).names) == subjects
    assert purity(texts, labels) > 0.95


def test_the_order_of_the_rows_changes_nothing():
    forwards, backwards = group_texts(TEXTS), group_texts(TEXTS[::-1])
    assert forwards.names == backwards.names
    assert list(forwards.numbers) == list(backwards.numbers[::-1])


def test_planted_losses_are_found_and_shuffled_sides_raise_no_alarm():
    measured = rates(*questions(5, 400), samples=60)
    assert measured.found >= 0.95
    assert measured.false_alarms <= 0.05


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS[:20],
        TEXTS[:20] * 10,
        [""] * 100,
        ["Say something."] * 100,
        [f"{n} + {n} = ?" for n in range(100)],
        [f"Ticket Q{n:03}: I bought {n} items. What is the total?" for n in range(100)],
    ],
)
def test_there_are_no_topics_without_something_to_group_by(texts):
    assert group_texts(texts).names == []


def test_long_boilerplate_neither_names_nor_makes_a_topic():
    openings = [
        "You are a careful agent of Acme Corporation. Follow company policy, cite handbook "
        "sections, avoid speculation, stay polite, and escalate legal threats immediately.",
        "Read the enquiry, draft three friendly sentences, check spelling, mention opening hours, "
        "and sign as the Northwind support desk.",
    ]
    texts = [f"{openings[n % 2]}\n{text}" for n, text in enumerate(TEXTS)]
    assert group_texts(texts).names == group_texts(TEXTS).names


@pytest.mark.parametrize(
    ("frames", "subjects"),
    [
        (
            ["Wie kann ich die {} und das {} ändern?", "Ich habe eine {}, aber nicht den {}."],
            ["rechnung zahlung mahnung", "passwort konto anmeldung", "paket lieferung versand"],
        ),
        (
            ["Как мне получить {} и {}?", "Почему у меня нет {} или {}?"],
            ["возврат оплата чек", "пароль логин аккаунт", "доставка курьер посылка"],
        ),
        (
            ["请问我的{}和{}怎么办？", "为什么这个{}的{}没有了？"],
            ["退款 退货 发票", "密码 登录 验证码", "快递 包裹 物流"],
        ),
        (
            ["{}の{}について教えてください。", "{}と{}はどうなりますか。"],
            ["返金 返品 領収書", "パスワード ログイン アカウント", "配送 荷物 住所"],
        ),
        (
            ["def run(x):\n    return {}({}(x))", "result = {}.{}(data[0])"],
            ["dataframe groupby pandas", "socket listen bind", "tensor torch backward"],
        ),
    ],
)
def test_other_languages_and_code_are_named_by_their_own_words(frames, subjects):
    draw = random.Random(0)
    labels = draw.choices(subjects, k=150)
    texts = [
        draw.choice(frames).format(*draw.sample(label.split(), 2)) + f" {n}"
        for n, label in enumerate(labels)
    ]
    names = group_texts(texts).names
    assert sorted(sorted(name.split(", ")) for name in names) == sorted(
        sorted(subject.split()) for subject in subjects
    )


@pytest.mark.reference
def test_real_prompts(reference):
    with (reference / "tickets.csv").open(encoding="utf-8") as file:
        assert group_texts([row["question"] for row in csv.DictReader(file)]).names == []
    lines = (reference / "arena-hard" / "question.jsonl").read_text("utf-8").splitlines()
    prompts = np.array([json.loads(line)["prompt"].lower() for line in lines])
    numbers, names = group_texts(prompts.tolist())
    assert 5 <= len(names) == len(set(names)) <= 12
    assert any("python" in name for name in names)
    for number, name in enumerate(names):
        for word in name.split(", "):
            assert np.mean([word in prompt for prompt in prompts[numbers == number]]) >= 0.15
