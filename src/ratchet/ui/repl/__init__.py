"""The interactive front end. The agent runs on the main thread; the prompt has a thread of its own."""
