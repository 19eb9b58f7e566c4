"""Who may call, which apps they reach, and how the person stops them. docs/reference/security.md has the promises."""
