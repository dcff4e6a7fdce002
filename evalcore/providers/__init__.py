"""How each provider is spoken to. Only the guard sends anything."""
