"""What stands in one file that a reviewer should know of: suppressions, public names and literals."""

from ratchet.languages.observations.literals import literals_in_conditions, literals_in_tests
from ratchet.languages.observations.public import namespace, public_names
from ratchet.languages.observations.source import Sighting
from ratchet.languages.observations.suppressions import line_suppressions

__all__ = ["Sighting", "line_suppressions", "literals_in_conditions", "literals_in_tests", "namespace", "public_names"]
