"""Tray icons and notifications, which are read and clicked as windows of the apps that show them."""
