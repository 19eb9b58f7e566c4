from deskhand.registry.spellings import keys_as_text, modifiers_as_text, region_as_text

__all__ = ["keys_as_text", "modifiers_as_text", "region_as_text"]
