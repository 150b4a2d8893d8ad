from contextlib import suppress

from emails import clean_email


def invite(texts):
    found = []
    for text in texts:
        with suppress(ValueError):
            found.append(clean_email(text))
    return found
