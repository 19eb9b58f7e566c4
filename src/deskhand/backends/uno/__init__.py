"""LibreOffice's own API, UNO, over a private pipe. All of this was seen in 7.4."""
