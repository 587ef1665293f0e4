"""Facts: storing, finding, correcting and forgetting them."""
