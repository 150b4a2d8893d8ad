from emails import clean_email


def signup(text):
    return {"user": clean_email(text)}
