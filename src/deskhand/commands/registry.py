from deskhand.registry import LONGEST_TEXT, OPTIONS, Kind, Target, Text, command

__all__ = ["LONGEST_TEXT", "OPTIONS", "Kind", "Target", "Text", "command"]
