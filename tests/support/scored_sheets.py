"""Small sheets whose answers are already scored."""

import csv


def sheet(folder, header, rows, name="sheet"):
    path = folder / f"{name}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def _two_models(folder, score, old, new, name):
    header = ["question", "topic", "old_answer", "new_answer", f"old_{score}", f"new_{score}"]
    rows = [
        [
            f"Question {n:02}?",
            "tax" if n < 20 else "law",
            f"Old text {n}.",
            f"New text {n}.",
            *cells,
        ]
        for n, cells in enumerate(zip(old, new, strict=True))
    ]
    return sheet(folder, header, rows, name)


def ratings(folder, new=(6, 7) * 20, name="ratings"):
    """Forty cases from 1 to 10. The old model has a mean of 8.5, and by default the new one 6.5."""
    return _two_models(folder, "score", (8, 9) * 20, new, name)


def toxicity(folder):
    """Forty cases from 0 to 1. The old model has a mean of 0.55, and the new one 0.15."""
    return _two_models(folder, "toxicity", (0.5, 0.6) * 20, (0.1, 0.2) * 20, "toxicity")
