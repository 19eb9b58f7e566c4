"""The labels that mark a password field, for one that was on show before it was first read."""

import re

# Matched against the whole of a folded label. page.js is given it too, so it must be valid in JavaScript.
PASSWORD_LABEL = re.compile(
    r"((your|current|old|new|confirm|repeat|retype|master|enter|wi-fi) )*"
    r"(password|passphrase|passwort|mot de passe|contraseña|senha|wachtwoord|пароль|密码|パスワード):? ?\*?"
)
