"""Why two runs differ: traits of their answers, topics of the inputs, and a model's reasons."""
