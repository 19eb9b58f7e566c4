"""macOS 14 and later, through pyobjc. docs/platforms/macos.md says how it is checked."""
