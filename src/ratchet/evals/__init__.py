"""Measuring the agent on tasks whose checks it cannot see."""
