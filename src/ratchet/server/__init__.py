"""`ratchet serve`: scheduled jobs and chat, as a thin layer on sessions and cycles."""
