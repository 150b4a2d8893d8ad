def clean_email(text):
    email = text.strip().lower()
    if email.count("@") != 1:
        raise ValueError("bad address")
    return email
