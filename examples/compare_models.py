"""Compare two models' recorded answers, and save a report to send."""

from pathlib import Path

import evalcore

report = evalcore.run(
    Path(__file__).with_name("tickets.csv"), outputs=["output_a", "output_b"], scorers=["numeric"]
)
comparison = evalcore.compare(report.runs[0], report.runs[1])
print(comparison.verdict)
print(report.to_dataframe().pivot_table("score", index="category", columns="model"))
report.save("comparison.html")
