"""The checks that single cases carry, as promptfoo writes them."""
