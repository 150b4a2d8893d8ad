"""The loop and the types that everything else shares. Imports nothing from the rest of Ratchet."""
