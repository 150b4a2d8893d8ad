"""How a project is set up, tested and linted, read from its files. Nothing of the project is run here."""
