"""The parts of the review: what the reviewer is told, where it runs commands, and which model it is."""
