"""The manual, and the script that makes its generated parts."""
