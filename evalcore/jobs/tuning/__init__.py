"""The job in which a model turns a judge's disagreements with people into a better rubric."""
