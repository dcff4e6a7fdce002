"""The steps that guess what each column is for. `column_roles.guess_roles` takes them in order."""
