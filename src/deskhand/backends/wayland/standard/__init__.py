"""Windows on a compositor that has only the standard protocols, which tell no place, size or process."""
