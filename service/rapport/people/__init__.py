"""The directory, and the accounts through which people speak."""
