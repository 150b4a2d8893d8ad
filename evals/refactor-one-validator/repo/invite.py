def invite(texts):
    found = []
    for text in texts:
        email = text.strip().lower()
        if email.count("@") == 1:
            found.append(email)
    return found
