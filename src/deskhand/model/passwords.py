"""Recognizing a password field by its label, and a password manager by its address."""

import re

# For a password that was on show before it was first read. Matched against the whole of a folded label.
# page.js is given it too, so it must be valid in JavaScript.
PASSWORD_LABEL = re.compile(
    r"((your|current|old|new|confirm|repeat|retype|master|enter|wi-fi) )*"
    r"(password|passphrase|passwort|mot de passe|contraseña|senha|wachtwoord|пароль|密码|パスワード):? ?\*?"
)
_MANAGER = re.compile(
    r"about:logins|(chrome|edge|brave|vivaldi|opera)://(password-manager|(settings/autofill|settings|wallet)/passwords)"
    r"|https://(passwords\.google\.com|vault\.bitwarden\.(com|eu)|my\.1password\.(com|eu|ca)|pass\.proton\.me"
    r"|lastpass\.com/vault|app\.(dashlane|nordpass)\.com|keepersecurity\.(com|eu)/vault)(?![\w.-])"
)


def password_manager_at(url: str) -> str | None:
    """The start of the address, if it is that of a browser's own password manager or of a well-known one."""
    found = _MANAGER.match(url.strip().lower())
    return found[0] if found else None
