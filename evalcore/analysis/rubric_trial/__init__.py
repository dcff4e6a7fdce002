"""What a trial of a draft rubric against people's labels shows."""
