"""Reading text: its normal form, and the words, numbers and JSON in it. Rules and checks share it."""
