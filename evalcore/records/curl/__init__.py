"""Reading a pasted `curl` command. It is never run, and nothing is read from the machine."""
