"""Grouping texts into a few topics by the words that they share, and naming the topics.

The texts become TF-IDF vectors. K-means cuts them into more groups than are wanted, and groups are
then merged for as long as that raises the modularity of the texts' similarities. So the number of
topics comes from the data.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from evalcore.analysis.explanation.topic_names import topic_name
from evalcore.analysis.explanation.topic_words import WordTable, normalised, telling_words
from evalcore.analysis.slices import MIN_CASES
from evalcore.stats.intervals import Floats, Ints, Mask

MAX_TOPICS = 12
MIN_TEXTS = 3 * MIN_CASES
"""Fewer different texts than this are not grouped."""
NO_TOPIC = -1
_FIRST_GROUPS = 30
_DIMENSIONS = (12, 20, 30)
"""A grouping is made in each of these numbers of dimensions, and the best one is kept."""
_REFINEMENTS = 8
_RESOLUTION = 1.1
"""Two groups are merged if they are this many times as alike as chance would make them."""
_LOOSE_RESOLUTION = 0.7
"""The same, while there are too many groups, and for two groups with nearly the same words."""
_FINE_RESOLUTION = 2.0
"""Whole groupings are compared at this resolution, which favours pure topics over large ones."""
_ABOVE_BACKGROUND = 1.4
_MIN_COSINE = 0.35
_SAME_COSINE = 0.6
_LARGE_GROUP = 40
_PHRASE_WORDS = 1.5
"""Words that always come together weigh no more than this many, however many they are."""
_COMMON_WORDS = 600


class TextTopics(NamedTuple):
    """The topics of some texts."""

    numbers: Ints
    """For each text, the index of its topic's name, or `NO_TOPIC` if it fits none."""
    names: list[str]


def group_texts(texts: Sequence[str]) -> TextTopics:
    """Group texts by topic. Neither their order nor any copies of a text change the result."""
    from threadpoolctl import threadpool_limits

    texts = [normalised(text) for text in texts]
    distinct = sorted(set(texts))
    no_topics = TextTopics(np.full(len(texts), NO_TOPIC), [])
    table = telling_words(distinct) if len(distinct) >= MIN_TEXTS else None
    if table is None:
        return no_topics
    # One thread is quicker on so little data, and always adds numbers in the same order.
    with threadpool_limits(1):
        groups = _groups(_vectors(table))

    names: list[str] = []
    numbers = np.full(len(distinct), NO_TOPIC)
    sizes = np.bincount(groups[groups != NO_TOPIC])
    for group in np.argsort(-sizes, kind="stable")[:MAX_TOPICS]:
        members = groups == group
        if sizes[group] < MIN_CASES:
            break
        if name := topic_name(table, members, distinct):
            if name not in names:
                names.append(name)
            numbers[members] = names.index(name)
    if not names:
        return no_topics
    number_of_text = dict(zip(distinct, numbers.tolist(), strict=True))
    return TextTopics(np.array([number_of_text[text] for text in texts]), names)


def _vectors(table: WordTable) -> Any:
    """Return each text's TF-IDF vector, of length 1, in which a long stock phrase counts for less."""
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.preprocessing import normalize

    holds = table.holds
    counts = np.asarray(holds.sum(axis=0)).ravel()
    common = np.argsort(-counts, kind="stable")[:_COMMON_WORDS]
    together = (holds[:, common].T @ holds[:, common]).toarray()
    companions = (together >= 0.9 * np.maximum.outer(counts[common], counts[common])).sum(axis=1)
    weights = table.weights.copy()
    weights[common] *= np.sqrt(np.minimum(1, _PHRASE_WORDS / companions))
    return normalize(TfidfTransformer(norm=None).fit_transform(holds).multiply(weights).tocsr())


def _groups(vectors: Any) -> Ints:
    """Return a group number for each vector, or `NO_TOPIC` for a text without a telling word."""
    has_words = vectors.getnnz(axis=1) > 0
    vectors = vectors[has_words]
    attempts = []
    for groups in _first_groupings(vectors):
        merged = _refined(vectors, _merged(vectors, groups))
        attempts.append(_refined(vectors, _merged(vectors, merged)))
    numbers = np.full(len(has_words), NO_TOPIC)
    numbers[has_words] = max(attempts, key=lambda groups: _modularity(vectors, groups))
    return numbers


def _first_groupings(vectors: Any) -> Iterator[Ints]:
    """Cut the texts into many small groups, by k-means on their latent semantic dimensions."""
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    most = min(max(_DIMENSIONS), *vectors.shape)
    left, strengths, _ = randomized_svd(vectors, most, random_state=0)
    for dimensions in _DIMENSIONS:
        points = normalize((left * strengths)[:, :dimensions]).round(3)
        count = min(_FIRST_GROUPS, len(np.unique(points, axis=0)), len(points) // 5 + 1)
        yield KMeans(count, random_state=0).fit_predict(points)


def _modularity(vectors: Any, groups: Ints) -> float:
    """Return the share of all similarity that is within groups, less what chance would put there."""
    sums = _sums(vectors, groups)
    shares = sums @ sums.T
    shares /= shares.sum()
    return float(shares.trace() - _FINE_RESOLUTION * (shares.sum(axis=1) ** 2).sum())


def _sums(vectors: Any, groups: Ints) -> Floats:
    """Return the sum of each group's vectors."""
    members = np.eye(groups.max() + 1)[groups]
    return np.asarray((vectors.T @ members).T)


def _merged(vectors: Any, groups: Ints) -> Ints:
    """Merge groups, the closest first, while two are more alike than chance would make them."""
    while True:
        _, groups = np.unique(groups, return_inverse=True)
        sums, sizes = _sums(vectors, groups), np.bincount(groups)
        similarity = sums @ sums.T
        totals = similarity.sum(axis=1)
        closeness = similarity * totals.sum() / np.outer(totals, totals)
        np.fill_diagonal(closeness, 0)
        # The parts of a topic that holds most of the texts are hardly closer than chance.
        are_same = (closeness > _LOOSE_RESOLUTION) & (_cosines(similarity) > _SAME_COSINE)
        can_merge = (are_same | (closeness > _RESOLUTION)) & ~_are_distinct(similarity, sizes)
        if not can_merge.any() and len(sizes) > MAX_TOPICS:
            can_merge = closeness > _LOOSE_RESOLUTION
        if not can_merge.any():
            return groups
        first, second = np.unravel_index((closeness * can_merge).argmax(), closeness.shape)
        groups = np.where(groups == second, first, groups)


def _are_distinct(similarity: Floats, sizes: Ints) -> Mask:
    """Return which two groups must stay apart, although merging them would raise the modularity.

    That is so if they share no more than the everyday words that each shares with any group, or if
    both are large enough to be topics and most of their words differ.
    """
    mean_similarity = similarity / np.outer(sizes, sizes)
    background = _ABOVE_BACKGROUND * mean_similarity.min(axis=1)
    are_unrelated = mean_similarity <= np.maximum.outer(background, background)
    are_unlike = _cosines(similarity) < _MIN_COSINE
    is_large = sizes >= max(_LARGE_GROUP, sizes.sum() / MAX_TOPICS)
    are_distinct: Mask = are_unrelated | (are_unlike & np.outer(is_large, is_large))
    return are_distinct


def _cosines(similarity: Floats) -> Floats:
    lengths = np.sqrt(similarity.diagonal())
    cosines: Floats = similarity / np.outer(lengths, lengths)
    return cosines


def _refined(vectors: Any, groups: Ints) -> Ints:
    """Move each text to the group whose other texts it is most like, for a few rounds."""
    rows = np.arange(len(groups))
    for _ in range(_REFINEMENTS):
        sums = _sums(vectors, groups)
        similarity = vectors @ sums.T
        similarity[rows, groups] -= 1  # A text's likeness to itself would keep it where it is.
        nearest = (similarity / np.linalg.norm(sums, axis=1)).argmax(axis=1)
        if (nearest == groups).all():
            break
        _, groups = np.unique(nearest, return_inverse=True)
    return groups
