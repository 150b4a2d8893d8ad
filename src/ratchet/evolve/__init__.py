"""The cycle: choose a task, let the model work, judge the change, land the result."""
