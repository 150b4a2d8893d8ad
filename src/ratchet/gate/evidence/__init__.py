"""Whether the tests would notice the change being wrong: each changed line is spoiled, and some test must fail."""
