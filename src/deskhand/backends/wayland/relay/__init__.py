"""The host's side of `deskhand.relay`: starting it, and steering the apps that run through it."""
