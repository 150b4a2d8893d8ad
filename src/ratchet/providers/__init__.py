"""Model services: one adapter per wire protocol, with retries, fallback and prices around them."""
