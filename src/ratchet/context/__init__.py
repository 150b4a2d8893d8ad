"""What the model is shown: prompt layers, skills, compaction, saved conversations and memory."""
