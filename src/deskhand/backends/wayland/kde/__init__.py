"""KDE Plasma 6: a KWin script for windows, and the portal for input and pictures."""
