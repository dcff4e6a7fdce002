"""People's labels on answers, against which a rubric or a judge is tried and tuned."""
