"""The nouns of the product. They import nothing else of ours."""
