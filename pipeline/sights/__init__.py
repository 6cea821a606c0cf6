"""Which landmarks are sights, what each is, and which spots belong to it."""
